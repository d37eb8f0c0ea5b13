import { type ReactNode, useState } from "react";
import type { Text } from "../../team/workspace/documents.ts";
import { describeAuthor, visible } from "../../team/workspace/wording.ts";
import { Age } from "../parts/Age.tsx";
import { Empty } from "../parts/Empty.tsx";
import { FileText } from "../parts/icons.generated.ts";
import { hrefOf, useRoute } from "../route.ts";
import { change, useAsk } from "./ask.ts";
import { Byline, Form, Frame, Group, Item, Loaded, Pager, Title, useNumber } from "./parts.tsx";

export function DocumentsPage(): ReactNode {
  const { params } = useRoute();
  const name = params.get("name");
  const detail = params.has("new") ? <NewDocument /> : name && <DocumentView key={name} name={name} />;
  return (
    <Frame
      title="Documents"
      about="Shared by people and agents. Every version is kept."
      add="New document"
      detail={detail}
    >
      <Loaded asked={useAsk("documents", { before: useNumber("before") })}>
        {({ items, next_before }) => (
          <>
            {items.length === 0 && (
              <Empty icon={FileText} title="No documents yet">
                <p>Plans and notes that outlast one task belong here.</p>
              </Empty>
            )}
            <Group>
              {items.map((item) => (
                <Item
                  key={item.name}
                  href={hrefOf("documents", { name: item.name, before: params.get("before") ?? undefined })}
                  title={item.name}
                >
                  Version {item.version} · {describeAuthor(item)} · <Age time={Date.parse(item.created_at)} />
                </Item>
              ))}
            </Group>
            <Pager next={next_before} />
          </>
        )}
      </Loaded>
    </Frame>
  );
}

/** One version of a document or artifact, with the way to its neighbours. */
export function TextView({ text, children }: { text: Text; children?: ReactNode }): ReactNode {
  const { page, params } = useRoute();
  const { version, newest_version } = text;
  const to = (other: number): string =>
    hrefOf(page, {
      ...Object.fromEntries(params),
      version: other < newest_version ? String(other) : undefined,
    });
  return (
    <>
      <Title>{text.name}</Title>
      <Byline {...text} />
      <p className="actions">
        <span className={version < newest_version ? "tone-warning" : undefined}>
          Version {version} of {newest_version}
        </span>
        {version > 1 && <a href={to(version - 1)}>Earlier</a>}
        {version < newest_version && <a href={to(version + 1)}>Later</a>}
        {children}
      </p>
      <pre dir="auto">{visible(text.content)}</pre>
    </>
  );
}

function DocumentView({ name }: { name: string }): ReactNode {
  const [base, setBase] = useState<Text>();
  return (
    <Loaded asked={useAsk("document", { name, version: useNumber("version") })}>
      {(text) =>
        base ? (
          <Editor base={base} newest={text} onBase={setBase} />
        ) : (
          <TextView text={text}>
            {text.version === text.newest_version && (
              <button type="button" className="button" onClick={() => setBase(text)}>
                Edit
              </button>
            )}
          </TextView>
        )
      }
    </Loaded>
  );
}

function Editor({
  base,
  newest,
  onBase,
}: {
  base: Text;
  newest: Text;
  onBase(base?: Text): void;
}): ReactNode {
  const { name, version } = base;
  const [content, setContent] = useState(base.content);
  const isStale = newest.version > version;
  return (
    <Form
      onSubmit={() => change("writeDocument", { name, content, base_version: version }).then(() => onBase())}
    >
      <Title>{name}</Title>
      <textarea
        aria-label="Text"
        className="code"
        rows={16}
        value={content}
        onChange={({ target }) => setContent(target.value)}
      />
      {isStale && (
        <div className="callout" role="alert">
          <strong className="tone-warning">
            Version {newest.version} was saved by {describeAuthor(newest)} while you were editing. Bring its
            changes into your text.
          </strong>
          <pre dir="auto">{visible(newest.content)}</pre>
          <button type="button" className="button" onClick={() => onBase(newest)}>
            I have merged it
          </button>
        </div>
      )}
      <p className="actions">
        <button type="submit" className="button is-primary" disabled={isStale}>
          Save
        </button>
        <button type="button" className="button" onClick={() => onBase()}>
          Discard my edit
        </button>
      </p>
    </Form>
  );
}

function NewDocument(): ReactNode {
  return (
    <Form
      onSubmit={async (field) => {
        const { name } = await change("writeDocument", {
          name: field("name").trim(),
          content: field("content"),
          base_version: 0,
        });
        location.hash = hrefOf("documents", { name });
      }}
    >
      <Title>New document</Title>
      <label>
        Name
        <input name="name" required placeholder="plans/launch" />
      </label>
      <label>
        Text
        <textarea name="content" className="code" rows={14} />
      </label>
      <button type="submit" className="button is-primary">
        Save
      </button>
    </Form>
  );
}
