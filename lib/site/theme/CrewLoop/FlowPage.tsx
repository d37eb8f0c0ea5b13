import type { ReactNode } from "react";
import type { FlowPage as Data } from "../../model.ts";
import { Connections, Diagram } from "../parts/Figure.tsx";
import { Page } from "../parts/Page.tsx";
import { Walk } from "../parts/Walk.tsx";

export default function FlowPage({ page: { catalogue, crews, clusters } }: { page: Data }): ReactNode {
  const title = crews.length > 0 ? "How work flows" : "Who mentions whom";
  return (
    <Page title={title} trail={[catalogue]}>
      <h1>{title}</h1>
      {crews.length > 0 && (
        <p className="cl-lead">
          Each role links to its page. Choose outcomes below the diagram to walk through a run.
        </p>
      )}
      {crews.map((flow) => (
        <section key={flow.svg} className="cl-section">
          {crews.length > 1 && <h2>{flow.crew.name}</h2>}
          <Walk {...flow} />
          <h2>Every hand-off and call</h2>
          <Connections {...flow} />
        </section>
      ))}
      {crews.length > 0 && clusters.length > 0 && <h2>Who mentions whom</h2>}
      {clusters.length > 0 && (
        <p className="cl-lead">
          The largest groups of skills that name or link to each other. Each skill's page lists all of its
          neighbours.
        </p>
      )}
      {clusters.map((cluster) => (
        <section key={cluster.svg} className="cl-section">
          <h2>{cluster.title}</h2>
          <Diagram {...cluster} />
          <details className="cl-details">
            <summary>The diagram as text</summary>
            <Connections {...cluster} />
          </details>
        </section>
      ))}
    </Page>
  );
}
