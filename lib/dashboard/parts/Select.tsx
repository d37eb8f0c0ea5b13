import type { ReactNode } from "react";

interface Props<Value extends string> {
  label: string;
  /** The words for choosing nothing, such as "Any status". */
  any: string;
  /** The words for each value. */
  options: Partial<Record<Value, string>>;
  value: Value | undefined;
  onChange(value: Value | undefined): void;
}

export function Select<Value extends string>({
  label,
  any,
  options,
  value,
  onChange,
}: Props<Value>): ReactNode {
  return (
    <select
      aria-label={label}
      className={value && "is-set"}
      value={value ?? ""}
      onChange={({ target }) => onChange((target.value as Value) || undefined)}
    >
      <option value="">{any}</option>
      {Object.entries(options).map(([option, words]) => (
        <option key={option} value={option}>
          {words as string}
        </option>
      ))}
    </select>
  );
}
