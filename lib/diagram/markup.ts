type Attributes = Record<string, string | number | undefined>;

/** An element. Attributes are escaped, and those without a value left out. Children are markup already. */
export function tag(name: string, attributes: Attributes, ...children: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) => {
    if (value === undefined) return "";
    return ` ${key}="${typeof value === "number" ? round(value) : escapeXml(value)}"`;
  });
  return `<${name}${written.join("")}>${children.join("")}</${name}>`;
}

export const round = (value: number): number => Math.round(value * 10) / 10;

/** Safe between tags and in a quoted attribute. Characters that XML cannot hold at all are replaced. */
export function escapeXml(text: string): string {
  return text
    .replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
