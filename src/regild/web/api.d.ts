// What the server sends, for `tsc` to check the browser code against. The routes are in routes/.

/** Tokens `start` to `stop`, without `stop`, and their tag or entity kind. */
type Segment = [start: number, stop: number, label: string | null];
/** One name, several names, or for tokens, segments. */
type Label = string | string[] | Segment[];

interface Place {
  row: number;
  positions: number[];
}

interface Ticket extends Place {
  label: string | (string | null)[] | null;
  mode: string;
  method: string | null;
  score: number | null;
  revision: number;
}

interface ListedCase {
  ticket: Ticket;
  id: string;
  url: string | null;
  text: string;
  label: Label | null;
  tokens?: string[];
  segments?: Segment[];
}

interface Case extends ListedCase {
  length: number;
  cut: boolean;
  suggestion: Label | null;
  score: number | null;
  confidence: number | null;
  reasons: string[];
  neighbours: Neighbour[];
  opinions: { reviewer: string; answer: Label }[];
}

interface Neighbour {
  text: string;
  label: string;
  imported_label: string;
  kind: string;
  position: number | null;
}

interface Hit extends ListedCase {
  state: string;
  score: number | null;
}

interface Session {
  project: string;
  name: string;
  task: "single" | "multi" | "tokens";
  reviewer: string;
  role: "reviewer" | "lead";
  /** Whether the link fixes the reviewer's name. */
  invited: boolean;
  /** On the command line. */
  chosen: { reviewer: string | null; mode: string; method: string | null };
}

interface LabelInfo {
  name: string;
  count: number;
  definition: string;
}

interface Change {
  kind: "answer" | "rename" | "define" | "skip" | "exclude" | "note";
  row: number | null;
  positions: number[];
  text: string;
  before: string;
  after: string;
  note: string | null;
  difficult: boolean;
}

interface Action {
  number: number;
  time: number;
  reviewer: string;
  kind: Change["kind"];
  mode: string | null;
  undone: boolean;
  size: number;
  changes: Change[];
}

interface Pattern {
  old: string | null;
  new: string | null;
  words: string[];
  like: number | null;
}

interface Offer {
  pattern: Pattern;
  size: number;
  agreeing: number;
  against: number;
}

interface DuplicateGroup {
  kind: "bytes" | "text" | "tree" | "near";
  size: number;
  conflict: boolean;
  ids: string[];
  labels: [string, number][];
  excerpt: string;
}

interface Status {
  sources: string[];
  units: number;
  excluded: number;
  unlabelled: number;
  reviewed: number;
  corrected: number;
  newly_labelled: number;
  recent_hit_rate: number | null;
}

interface TargetProgress {
  error_rate: number | null;
  share_found: number | null;
  met: boolean;
  reviews_left: number | null;
  message: string;
}

interface Estimate {
  remaining: number | null;
  low: number;
  high: number;
  confidence: number;
  found: number;
  unreviewed: number;
  message: string;
  target: TargetProgress | null;
}

interface Agreement {
  alpha: number | null;
  shared: number;
  disputed: number;
  reviewers: { name: string; answers: number; shared: number; agreement: number | null }[];
}

interface Interval {
  value: number;
  low: number;
  high: number;
}

type Measure = "accuracy" | "micro_f1" | "macro_f1";

interface LearningCurve {
  points: ({ labels: number } & Record<Measure, Interval>)[];
  per_label: Record<string, { support: number; f1: Interval }>;
  statement: string;
}

interface Drift {
  statement: string;
  alarm: boolean;
  clusters: { size: number; words: string[]; examples: string[] }[];
  label_mix: { label: string; before: number; after: number; moved: boolean }[];
  disagreements: { older: string; recent: string; count: number; among: number }[];
}

/** The reply to a change. */
interface Saved {
  action?: number;
  disputed?: number;
  undone?: Action | null;
}

interface Replies {
  activity: { steps: { title: string; done: number; total: number | null }[]; problem: string | null };
  agreement: Agreement;
  "audit-plan": Estimate;
  drift: Drift;
  duplicates: DuplicateGroup[];
  "duplicates/members": ListedCase[];
  estimate: Estimate;
  history: Action[];
  labels: { labels: LabelInfo[]; scheme: string | null; revision: string };
  learning: LearningCurve;
  methods: { name: string; mode: string; kind: string; summary: string }[];
  modes: Record<string, number>;
  next: { cases: Case[]; labels: string };
  overview: { curve: [number, number][]; corrections: { old: string; new: string; count: number }[] };
  patterns: Offer[];
  "patterns/members": { size: number; supported: boolean; members: ListedCase[]; like: ListedCase | null };
  search: { total: number; hits: Hit[] };
  session: Session;
  status: Status;
  tally: Record<"corrected" | "confirmed" | "newly_labelled" | "disputed", number> & { target: TargetProgress | null };
  target: Estimate;
  uninformative: { size: number; more: boolean; members: ListedCase[] };
}

type ReplyTo<Path> = Path extends `items/${string}`
  ? Case
  : Path extends `${infer Route}?${string}`
    ? ReplyTo<Route>
    : Path extends keyof Replies
      ? Replies[Path]
      : never;
