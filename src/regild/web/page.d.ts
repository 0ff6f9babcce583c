// What the browser code's modules hand to each other.

/** What an element can be filled with. */
type Content = Node | string | null | undefined | false | Content[];
type Attributes = { [listener: `on${string}`]: ((event: any) => unknown) | undefined; [name: string]: unknown };
type ElementOf<Selector> = Selector extends `${infer Tag}.${string}`
  ? ElementOf<Tag>
  : Selector extends keyof HTMLElementTagNameMap
    ? HTMLElementTagNameMap[Selector]
    : never;

type Gesture = KeyboardEvent | MouseEvent;
/** Actions by the name of their key. */
type Keys = Record<string, (event: KeyboardEvent) => unknown>;

/** A screen. `leave` is called when it is replaced, and what `place` gives is handed back on the way back. */
type View = (
  screen: HTMLElement,
  params: URLSearchParams,
  place?: ListPlace,
) => { keys?: Keys; leave?(): void; place?(): ListPlace } | void;

interface ListPlace {
  pages: number;
  scroll: number;
  focused: number;
}

/** A change on its way to the server. */
interface Letter {
  key: string;
  order: number;
  path: string;
  body: object;
  summary: string;
  reviewer: string;
  reason?: string;
}

/** What the reviewer has done to a case without answering it. */
interface Draft {
  /** Not saved yet: a document's ticks, or edits to the case's own tokens. */
  ticked?: string[];
  edits?: Segment[];
  /** Saved already: edits to other tokens, and the note and the "difficult" mark with the key of their action. */
  made?: Segment[];
  remark?: { note: string; difficult: boolean; key?: string };
  /** The labels that have a digit, in a large label set. */
  handy?: string[];
}

type Outcome = "labelled" | "kept" | "corrected" | "audited" | "passed" | "excluded";

/** A change that Undo can take back. One made in the queue has the case and the draft to return to. */
interface Deed {
  key?: string;
  summary: string;
  outcome?: Outcome;
  shown?: Case;
  draft?: Draft;
}

/** What differs by task on the desk. `Answer` has the shape of the case's own label. */
interface Editor<Answer = any> {
  content(): Content;
  /** What the server is sent. */
  body(answer: Answer): object;
  view(answer: Answer): Content;
  names(answer: Answer): string[];
  inWords(answer: Answer): string;
  isKeep(answer: Answer): boolean;
  /** The answer so far, if the reviewer has begun one. */
  edited(): Answer | undefined;
  /** A label was chosen. Gives the answer, if that completes it. */
  pick(name: string): Answer | undefined;
  isTicked?(name: string): boolean;
  isComplete?(answer: Answer): boolean;
  clear?(): void;
  /** More chips. Each acts as `pick` does. */
  extras?: { caption: string; key: string; act(): Answer | undefined }[];
  move?(rightwards: boolean, extending: boolean): void;
}
