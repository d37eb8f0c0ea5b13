/** A skill as an agent offers it to the model. */
export interface ListedSkill {
  name: string;
  /** As sent: possibly cut, escaped or empty. */
  description: string;
  /** The path of its `SKILL.md`, in the agents that leave the reading to the model. */
  location?: string;
}

/** Finds the skills in the text that precedes the model's first turn. */
export type ListingReader = (text: string) => ListedSkill[];

const TAGGED_SKILL =
  /<name>\s*([^<]*?)\s*<\/name>\s*<description>\s*(.*?)\s*<\/description>\s*(?:<location>\s*(.*?)\s*<\/location>)?/gs;

export const taggedList: ListingReader = (text) =>
  [...text.matchAll(/<available_skills>\s*<skill>.*?<\/available_skills>/gs)].flatMap(([block]) =>
    [...block.matchAll(TAGGED_SKILL)].map(([, name = "", description = "", location]) => ({
      name,
      description,
      location,
    })),
  );

/** Reads the `- name: description` lines of the section that `section` matches. */
export function bulletList(section: RegExp): ListingReader {
  return (text) =>
    [...(section.exec(text)?.[0] ?? "").matchAll(/^- (\w.*?)(?:: (.*))?$/gm)].map(
      ([, name = "", description = ""]) => ({ name, description }),
    );
}

/** Codex ends each line with a path that starts at one of its numbered roots. */
export const codexList: ListingReader = (text) => {
  const roots = new Map([...text.matchAll(/^- `(r\d+)` = `(.*)`$/gm)].map(([, id, root]) => [id, root]));
  return bulletList(/^### Available skills$.*?<\/skills_instructions>/ms)(text).map((skill) => {
    const [, description = "", path = ""] = /^(.*?) ?\(file: (.*)\)$/.exec(skill.description) ?? [];
    return { name: skill.name, description, location: path.replace(/^r\d+/, (id) => roots.get(id) ?? id) };
  });
};
