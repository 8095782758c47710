/** The short texts, by their names in `texts.yaml`. `wording.py` has put in the design's numbers. */

type Values = Record<string, string | number>;

const PLACEHOLDER = /\\\{|\{(\w+)(?::([^{}|]*)\|([^{}|]*))?\}/g;

/** As plain text. `{n:point|points}` gives the number and its noun. */
export function text(name: string, values: Values = {}): string {
  const wording = STUDY.texts.short[name];
  if (wording === undefined) throw new Error(`The study has no text named ${name}.`);
  return wording.replace(PLACEHOLDER, (_, key?: string, one?: string, several?: string) => {
    if (key === undefined) return "{";
    const value = String(values[key] ?? "");
    return one === undefined ? value : `${value} ${value === "1" ? one : several}`;
  });
}

export function escaped(plain: string): string {
  return plain.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** For jsPsych's plugins, which take HTML. */
export function html(name: string, values: Values = {}): string {
  return escaped(text(name, values));
}
