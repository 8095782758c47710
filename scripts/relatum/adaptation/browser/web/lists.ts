/** What `site.py` writes: the shapes in `study.js`, and each list in a script of its own. */

import type { Study } from "../study";

export type Question = "watch" | "order" | "which" | "trend";
type Two = [first: number, second: number]; // the left or top picture, and the other
export type Pair = [...size: Two, ...grey: Two, ...count: Two, shape: string, arrangement: number];

export interface List {
  more_is: "high" | "low";
  wording: "more" | "less";
  example: Pair;
  trials: [question: Question, block: number | null, ...pair: Pair][]; // `trend` has no pair
}

interface OrderStudy extends Study {
  answers: string[]; // as records number them
  side: number;
  centres: number[];
  reach: number;
  covering: Record<string, number[]>; // by shape and pixel, the least size that covers it, × 100
}

declare global {
  var ORDER_LIST: List;
}

export const ORDER = STUDY as OrderStudy;

/** A script, since a page that is opened as a file cannot fetch JSON. It sets `ORDER_LIST`. */
export function load(number: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.onload = () => resolve();
    script.onerror = () => reject(new Error("The trials did not load."));
    script.src = `lists/${number}.js`;
    document.head.append(script);
  });
}
