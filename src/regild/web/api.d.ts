// What the server sends, for `tsc` to check the browser code against. The routes are in routes/.

/** Tokens `start` to `stop`, without `stop`, and their tag or entity kind. */
type Segment = [start: number, stop: number, label: string | null];
/** One name, several names, or for tokens, segments. */
type Label = string | string[] | Segment[];

/** By column, the values to keep to. */
type Where = Record<string, string[]>;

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
  excluded: boolean;
}

interface ListedCase {
  ticket: Ticket;
  id: string;
  url: string | null;
  text: string;
  label: Label | null;
  /** The model's correction of `label`, which stands until someone answers. */
  auto_label: Label | null;
  tokens?: string[];
  segments?: Segment[];
}

interface Case extends ListedCase {
  fields: [name: string, text: string][];
  /** Its split, annotator and metadata. */
  facts: [column: string, value: string][];
  votes: [rater: string | null, label: Label | null][];
  other_labels: [source: string, label: Label][];
  /** An audit case, whose label is hidden. */
  blind: boolean;
  length: number;
  cut: boolean;
  /** The source's label, where an edit of the source conflicts with `label`. */
  file_label: Label | null;
  suggestion: Label | null;
  score: number | null;
  confidence: number | null;
  reasons: string[];
  neighbours: Neighbour[];
  opinions: { reviewer: string; answer: Label }[];
}

/** Some tokens among the words around them. A document's start is all `before`. */
interface Excerpt {
  before: string;
  marked: string;
  after: string;
}

interface Neighbour {
  parts: Excerpt;
  names: string[] | null;
  imported_names: string[] | null;
  kind: string;
}

interface Hit extends ListedCase {
  state: string;
  remarks: { reviewer: string; note: string | null; difficult: boolean }[];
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
  chosen: { reviewer: string | null; mode: string; method: string | null; where: Where };
}

interface LabelInfo {
  name: string;
  count: number;
  definition: string;
}

interface Change {
  kind: "answer" | "rename" | "define" | "skip" | "exclude" | "restore" | "note";
  row: number | null;
  positions: number[];
  text: string;
  parts: Excerpt | null;
  merge: boolean;
  /** A document's labels, or null while it has none; and for tokens, their words and labels. */
  names_before: string[] | null;
  names_after: string[] | null;
  segments_before: [string, string | null][];
  segments_after: [string, string | null][];
  note: string | null;
  difficult: boolean;
}

interface Action {
  number: number;
  time: number;
  reviewer: string;
  kind: Change["kind"] | "correct";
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
  /** The original is first. */
  rows: number[];
  labels: string[];
  uninformative: boolean;
  excerpt: string;
}

interface Status {
  sources: string[];
  units: number;
  excluded: number;
  unlabelled: number;
  reviewed: number;
  corrected: number;
  confirmed: number;
  auto_corrected: number;
  disputed: number;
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
  changed_since: number;
  found: number;
  unreviewed: number;
  message: string;
  target: TargetProgress | null;
}

interface Agreement {
  alpha: number | null;
  shared: number;
  disputed: number;
  among: "reviewers" | "raters";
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
  new_topics: boolean;
  clusters: { size: number; words: string[]; examples: string[] }[];
  label_mix: { label: string; before: number; after: number; moved: boolean }[];
  disagreements: { older: string; recent: string; count: number; among: number }[];
}

interface Finding {
  kind: string;
  title: string;
  statement: string;
  next_step: string;
  examples: { id: string; text: string; label: string | null; note: string | null }[];
  detail: { column?: string; value?: string };
}

interface CorrectionKind {
  old: string;
  new: string;
  count: number;
  confidence: number;
  examples: (ListedCase & { confidence: number })[];
}

interface Teaching {
  answers: number;
  ready: number;
  applied: number;
  pays: boolean | null;
  message: string;
}

interface Progress {
  total: number;
  reviewed: number;
  unlabelled: number;
  skipped: number;
  skipped_waiting: number;
  disputes: number;
  own_disputes: number;
  audit_size: number | null;
  audit_left: number | null;
  recent_reviews: number;
  recent_finds: number;
  pays: boolean | null;
}

interface Tally {
  status: Status;
  progress: Progress;
  target: TargetProgress | null;
  teaching: boolean | null;
  /** Whether to ask how the project is to be worked. */
  unchosen: boolean;
}

/** The reply to a change. */
interface Saved {
  action?: number;
  size?: number;
  disputed?: number;
  undone?: Action | null;
  follow_up?: Case | null;
}

interface Replies {
  activity: { steps: { title: string; done: number; total: number | null }[]; problem: string | null };
  agreement: Agreement;
  "audit-plan": Estimate;
  authors: string[];
  approach: object;
  columns: { name: string; values: [string, number][]; more: boolean }[];
  corrections: { kinds: CorrectionKind[]; protected: number; progress: Teaching };
  "corrections/apply": { action: number; changed: number };
  drift: Drift;
  duplicates: { total: number; groups: DuplicateGroup[] };
  "duplicates/members": ListedCase[];
  estimate: Estimate;
  findings: Finding[];
  history: Action[];
  labels: { labels: LabelInfo[]; scheme: string | null; revision: string };
  learning: LearningCurve;
  methods: { name: string; mode: string; kind: string; summary: string }[];
  modes: Record<string, number>;
  next: { cases: Case[]; labels: string };
  overview: { curve: [number, number][]; corrections: { old: string; new: string; count: number }[]; kinds: number };
  patterns: Offer[];
  "patterns/members": {
    size: number;
    supported: boolean;
    members: (ListedCase & { unticked: boolean })[];
    like: ListedCase | null;
  };
  search: { total: number; hits: Hit[] };
  session: Session;
  status: Status;
  tally: Tally;
  target: Estimate;
  teaching: Teaching;
  uninformative: { size: number; more: boolean; members: ListedCase[] };
}

type ReplyTo<Path> = Path extends `items/${string}`
  ? Case
  : Path extends `${infer Route}?${string}`
    ? ReplyTo<Route>
    : Path extends keyof Replies
      ? Replies[Path]
      : never;
