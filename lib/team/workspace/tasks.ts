import { found, type Page, type Paging, page, type Writer } from "./rows.ts";
import { type Store, timestamp } from "./store.ts";

export type TaskStatus = "open" | "blocked" | "review" | "done";

export interface TaskSummary {
  id: number;
  title: string;
  status: TaskStatus;
  version: number;
  /** The agent whose claim on it is alive. */
  claimed_by: string | null;
  /** The agent that a person handed it to, until it is assigned. */
  handed_to: string | null;
  author: string;
  /** The task whose agent added this one. */
  parent: number | null;
  created_at: string;
}

export interface Task extends TaskSummary {
  brief: string;
  folder: string | null;
}

const SUMMARY = `id, title, status, version, handed_to, author, parent, created_at,
  (SELECT agent FROM assignments WHERE task = tasks.id AND state = 'active' AND expires_at > ?) AS claimed_by`;

export function readTask(store: Store, id: number): Task {
  const task = store.get<Task>(`SELECT ${SUMMARY}, brief, folder FROM tasks WHERE id = ?`, timestamp(), id);
  return found(task, `task ${id}`, "List the tasks to find its number.");
}

export function listTasks(
  store: Store,
  { status, ...paging }: Paging & { status?: TaskStatus },
): Page<TaskSummary> {
  const filter = status ? "status = ?" : "? IS NULL";
  const sql = `SELECT ${SUMMARY} FROM tasks WHERE ${filter} AND id < ? ORDER BY id DESC LIMIT ?`;
  return page(paging, (before, count) => store.all(sql, timestamp(), status, before, count));
}

export function createTask(
  store: Store,
  { author, task: parent }: Writer,
  { title, brief = "", folder }: { title: string; brief?: string; folder?: string | null },
): Task {
  const row = { title: title.trim(), brief, folder, author, parent, created_at: timestamp() };
  return readTask(store, store.insert("tasks", row));
}

/** Its version goes up only if something changed. */
export function updateTask(
  store: Store,
  id: number,
  changes: Partial<Pick<Task, "title" | "brief" | "status">>,
): Task {
  const task = readTask(store, id);
  const { title = task.title, brief = task.brief, status = task.status } = changes;
  if (title === task.title && brief === task.brief && status === task.status) return task;
  const sql = "UPDATE tasks SET title = ?, brief = ?, status = ?, version = version + 1 WHERE id = ?";
  store.run(sql, title.trim(), brief, status, id);
  return readTask(store, id);
}
