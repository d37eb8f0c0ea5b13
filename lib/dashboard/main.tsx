import { createRoot } from "react-dom/client";
import { App } from "./App.tsx";
import { activity } from "./activity/activity.ts";
import { connect } from "./connection.ts";

createRoot(document.getElementById("root") as HTMLElement).render(<App />);
connect((events) => activity.update((model) => model.add(events)));
