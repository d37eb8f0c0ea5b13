import type { ReactNode } from "react";
import type { OccurrenceView, RoutineView } from "../../team/routines/requests.ts";
import type { RoutineFile } from "../../team/routines/routine.generated.ts";
import {
  describeActivation,
  describeSchedule,
  effectFacts,
  OCCURRENCE_STATES,
  policyRows,
} from "../../team/routines/wording.ts";
import { visible } from "../../team/workspace/wording.ts";
import { Age } from "../parts/Age.tsx";
import { Empty } from "../parts/Empty.tsx";
import { Repeat } from "../parts/icons.generated.ts";
import { hrefOf, useRoute } from "../route.ts";
import { Form, Frame, Group, Item, Loaded, State, Title, useNumber, Written } from "../workspace/parts.tsx";
import { change, useAsk } from "./ask.ts";
import { occurrenceHref, occurrenceItem } from "./occurrence-item.tsx";

const isOver = ({ state }: OccurrenceView): boolean => state === "done" || state === "closed";

export function RoutinesPage(): ReactNode {
  const [name, id] = [useRoute().params.get("name"), useNumber("occurrence")];
  const detail = id ? (
    <OccurrenceDetail key={id} id={id} />
  ) : (
    name && <RoutineDetail key={name} name={name} />
  );
  return (
    <Frame title="Routines" about="Recurring work, within a policy that you activate." detail={detail}>
      <Loaded asked={useAsk("routines", {})}>
        {(routines) =>
          routines.length === 0 ? (
            <Empty icon={Repeat} title="No routines yet">
              <p>Describe one in a file, and add it:</p>
              <pre>crewloop routine add titles.yaml</pre>
            </Empty>
          ) : (
            <Group>{routines.map(routineItem)}</Group>
          )
        }
      </Loaded>
    </Frame>
  );
}

function routineItem({
  name,
  active,
  definition,
  active_definition,
  occurrences: [last],
}: RoutineView): ReactNode {
  const shown = active_definition ?? definition;
  const state = last && !isOver(last) ? OCCURRENCE_STATES[last.state] : active ? "active" : "not active";
  return (
    <Item key={name} href={hrefOf("routines", { name })} title={name} state={state}>
      {shown.policy.repository} · {describeSchedule(shown)}
    </Item>
  );
}

function RoutineDetail({ name }: { name: string }): ReactNode {
  return (
    <Loaded asked={useAsk("routine", { name })}>
      {(routine) => {
        const { active, latest, next_at, definition, active_definition, occurrences } = routine;
        const act = async (choice: string): Promise<void> => {
          if (choice === "pause") await change("pause", { name });
          else location.hash = occurrenceHref((await change("run", { name })).id);
        };
        return (
          <>
            <Title state={describeActivation(routine)}>{name}</Title>
            {next_at && <span className="aside">Next on {new Date(next_at).toLocaleString()}</span>}
            {active && (
              <Form onSubmit={(field) => act(field("choice"))}>
                <p className="actions">
                  <button type="submit" className="button" disabled={!occurrences.every(isOver)}>
                    Run now
                  </button>
                  <button type="submit" className="button" name="choice" value="pause">
                    Pause
                  </button>
                </p>
              </Form>
            )}
            <Group title="Occurrences">
              {occurrences.map((occurrence) => occurrenceItem(occurrence, `Occurrence ${occurrence.id}`))}
            </Group>
            <Version heading={`Version ${latest}`} definition={definition} />
            {active !== latest && (
              <Form onSubmit={() => change("activate", { name, digest: latest })}>
                <button type="submit" className="button is-primary">
                  Activate this version
                </button>
              </Form>
            )}
            {active_definition && (
              <Version heading={`Active until then: version ${active}`} definition={active_definition} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Version({ heading, definition }: { heading: string; definition: RoutineFile }): ReactNode {
  return (
    <section className="version">
      <h3 className="label">{heading}</h3>
      <Written text={definition.instructions.trim()} />
      <dl className="policy code">
        {policyRows(definition).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{visible(value)}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function OccurrenceDetail({ id }: { id: number }): ReactNode {
  return (
    <Loaded asked={useAsk("occurrence", { id })}>
      {(occurrence) => {
        const { routine, state, task, created_at, note, effects } = occurrence;
        return (
          <>
            <Title state={OCCURRENCE_STATES[state]}>{`Occurrence ${id}`}</Title>
            <span className="aside">
              <a href={hrefOf("routines", { name: routine })}>{routine}</a> ·{" "}
              <a href={hrefOf("tasks", { id: String(task) })}>task {task}</a> ·{" "}
              <Age time={Date.parse(created_at)} />
            </span>
            {note && (
              <p className={state === "done" ? "callout" : "callout written tone-error"}>{visible(note)}</p>
            )}
            {effects.length === 0 && <p className="aside">No effects.</p>}
            <Group title="Effects">
              {effects.map((effect) => (
                <li key={effect.id}>
                  <div>
                    <strong>{effect.kind}</strong>
                    <State state={effect.state} />
                    <span className="aside written">
                      {effect.result.pull_url?.startsWith("https://") && (
                        <a href={effect.result.pull_url} target="_blank" rel="noreferrer">
                          Open on GitHub{"\n"}
                        </a>
                      )}
                      {visible(effectFacts(effect).join("\n"))}
                    </span>
                  </div>
                </li>
              ))}
            </Group>
            {!isOver(occurrence) && (
              <Form onSubmit={() => change("close", { id })}>
                <p className="aside">
                  Closing stops it permanently and lets the routine run again. It undoes nothing.
                </p>
                <button type="submit" className="button">
                  Close occurrence
                </button>
              </Form>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
