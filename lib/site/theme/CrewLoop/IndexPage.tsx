import Link from "@docusaurus/Link";
import { useHistory, useLocation } from "@docusaurus/router";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { fold } from "../../../base/search-terms.ts";
import { count, formatNumber } from "../../../base/words.ts";
import type { IndexPage as Data, Entry } from "../../model.ts";
import { Badges, KIND_NAMES } from "../parts/Badges.tsx";
import { Install } from "../parts/Install.tsx";
import { Page } from "../parts/Page.tsx";
import { Prose } from "../parts/Prose.tsx";

/** Cards drawn at a time, so that typing stays quick among thousands of skills. */
const BATCH = 60;
const NO_FILTERS = { q: "", kind: "", phase: "", agent: "" };
type Filters = typeof NO_FILTERS;

export default function IndexPage({ page }: { page: Data }): ReactNode {
  const { title, description, entries, agents, source, flowHref, leftOut } = page;
  const [filters, setFilters] = useFilters();
  const [limit, setLimit] = useState(BATCH);
  const found = useMatches(entries, filters);
  const change = (changes: Partial<Filters>): void => {
    setFilters({ ...filters, ...changes });
    setLimit(BATCH);
  };
  const select = (name: keyof Filters, choices: (readonly [value: string, label: string])[]): ReactNode => (
    <select
      aria-label={name}
      value={filters[name]}
      onChange={({ target }) => change({ [name]: target.value })}
    >
      <option value="">Any {name}</option>
      {choices.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  const kinds = Object.entries(KIND_NAMES).filter(([kind]) => entries.some((entry) => entry.kind === kind));
  const phases = [...new Set(entries.flatMap(({ phase }) => phase ?? []))];

  return (
    <Page title={title} description={description}>
      <header className="cl-header">
        <h1>{title}</h1>
        {description && <p className="cl-lead">{description}</p>}
        <div className="cl-actions">
          <Install {...source} />
          {flowHref && (
            <Link className="cl-button" to={flowHref}>
              See how they connect
            </Link>
          )}
        </div>
      </header>
      <div className="cl-filters">
        <input
          type="search"
          aria-label="Filter by name or description"
          placeholder="Filter by name or description"
          value={filters.q}
          onChange={({ target }) => change({ q: target.value })}
        />
        {kinds.length > 1 && select("kind", kinds)}
        {phases.length > 0 &&
          select(
            "phase",
            phases.map((phase) => [phase, phase]),
          )}
        {select(
          "agent",
          agents.map(({ id, name }) => [id, `Loads in ${name}`]),
        )}
      </div>
      <p className="cl-muted cl-tally" role="status">
        {found.length < entries.length && `${formatNumber(found.length)} of `}
        {count(entries.length, "skill")}
      </p>
      <ul className="cl-cards">
        {found.slice(0, limit).map((entry) => (
          <Card key={entry.href} {...entry} />
        ))}
      </ul>
      {found.length === 0 && entries.length > 0 && (
        <button type="button" className="cl-button cl-more" onClick={() => change(NO_FILTERS)}>
          Nothing matches. Clear the filters
        </button>
      )}
      {found.length > limit && (
        <button type="button" className="cl-button cl-more" onClick={() => setLimit(limit + 2 * BATCH)}>
          Show more ({formatNumber(found.length - limit)} left)
        </button>
      )}
      <noscript className="cl-badges">
        {entries.slice(BATCH).map(({ name, href }) => (
          <a key={href} className="cl-badge" href={href}>
            {name}
          </a>
        ))}
      </noscript>
      <LeftOut leftOut={leftOut} />
    </Page>
  );
}

/** The filters are kept in the address, so that they can be shared and outlive a visit to a skill. */
function useFilters(): [Filters, (filters: Filters) => void] {
  const [filters, setFilters] = useState(NO_FILTERS);
  const history = useHistory();
  const { search } = useLocation();
  useEffect(
    () => setFilters({ ...NO_FILTERS, ...Object.fromEntries(new URLSearchParams(search)) }),
    [search],
  );
  const change = (next: Filters): void => {
    setFilters(next);
    history.replace({
      search: String(new URLSearchParams(Object.entries(next).filter(([, value]) => value))),
    });
  };
  return [filters, change];
}

/** Those that match by name come first. */
function useMatches(entries: Entry[], { q, kind, phase, agent }: Filters): Entry[] {
  const folded = useMemo(
    () =>
      entries.map((entry) => ({
        entry,
        name: fold(entry.name),
        text: fold(`${entry.name} ${entry.description}`),
      })),
    [entries],
  );
  const words = fold(q).split(/\s+/).filter(Boolean);
  const hasAll = (text: string): boolean => words.every((word) => text.includes(word));
  return folded
    .filter(({ text }) => hasAll(text))
    .sort((a, b) => Number(hasAll(b.name)) - Number(hasAll(a.name)))
    .map(({ entry }) => entry)
    .filter((entry) => (!kind || entry.kind === kind) && (!phase || entry.phase === phase))
    .filter(({ droppedBy }) => !droppedBy.includes(agent));
}

function Card(entry: Entry): ReactNode {
  return (
    <li className={`cl-card cl-card-${entry.kind}`}>
      <h2>
        <Link to={entry.href}>{entry.name}</Link>
      </h2>
      <p>{entry.description}</p>
      <footer>
        <Badges {...entry} />
        <span className="cl-muted">{count(entry.tokens, "token")}</span>
      </footer>
    </li>
  );
}

function LeftOut({ leftOut }: Pick<Data, "leftOut">): ReactNode {
  if (leftOut.length === 0) return null;
  return (
    <details className="cl-details cl-section">
      <summary>{count(leftOut.length, "skill")} left out</summary>
      <ul>
        {leftOut.map(({ path, reason }) => (
          <li key={path}>
            <code>{path}</code> <Prose>{reason}</Prose>
          </li>
        ))}
      </ul>
    </details>
  );
}
