// The data that src/output/html/report writes, and the viewer's own shapes. Times are milliseconds from
// the capture's origin. A thread is an index into Capture.threads, or -1.

interface Interval {
  start: number;
  end: number;
}
interface Activity extends Interval {
  thread: number;
  name: string | null;
}

/** Why something was slow, and where. */
interface Reason {
  inferred?: boolean;
  evidence: string | null;
  function?: string | null;
  location?: string | null;
  wait_location?: string | null;
  fix: string | null;
}
/** A stutter or a slow stretch, with its cause. */
interface Slowdown extends Activity, Reason {
  index: number;
  count: number;
  ms: number;
  expected_ms: number;
  kind: string;
  title: string;
  startup: boolean;
  function: string | null;
  location: string | null;
  stack: number;
  chain: Activity[];
}
interface Cause {
  lost_ms: number;
  slowdowns: Slowdown[];
}

/** A stretch of time whose events the page holds. */
interface Block extends Interval {
  number: number;
  index: number;
  count: number;
  events: number;
  dropped: number;
}

interface Finding {
  function?: string | null;
  location?: string | null;
  tag: string;
  severity: string;
  message: string;
  evidence: string | null;
  fix: string | null;
}
interface Limiter {
  name: string | null;
  avg_pct: number | null;
  limits: boolean;
  detail: string | null;
  fix: string | null;
}
interface Pass {
  path: string;
  ms_per_frame: number | null;
  total_ms: number;
  share: number | null;
  max_ms: number | null;
  count: number;
  limiter?: Limiter;
}
interface Sync {
  call: string;
  function: string | null;
  location: string | null;
  count: number;
  ms_per_frame: number | null;
  total_ms: number;
  max_ms: number;
  max_frame: number | null;
  waits_for: string | null;
  waits_for_location: string | null;
  verdict: string | null;
  reason: string | null;
  fix: string | null;
}
interface Call {
  name: string;
  kind: string;
  count: number;
  per_frame: number | null;
  total_ms: number | null;
  ms_per_frame: number | null;
  sampled: boolean;
}
interface HotFunction {
  function: string | null;
  location: string | null;
  thread: string | null;
  self_ms: number;
  total_ms: number;
}
interface Group {
  name: string;
  ms_per_frame: number;
  share: number;
}
interface UnitLoad {
  name: string;
  avg_pct: number;
}

interface FrameStats {
  count: number;
  duration_s: number;
  mean_ms: number;
  median_ms: number;
  p99_ms: number;
  max_ms: number;
  avg_fps: number;
  low_1pct_fps: number;
  target_ms: number;
  slow: number;
  stutters: number;
  sampled: boolean;
}
interface Freeze {
  ms: number;
  cause: Reason & { kind: string; basis: string };
}

/** A part of the run with a rate or a limit of its own. */
interface Phase {
  first_frame: number;
  last_frame: number;
  start_s: number;
  duration_s: number;
  avg_fps: number;
  title: string;
}

/** The answer of `explain --json`. */
interface Explanation {
  source: {
    format: string;
    process: string | null;
    pid: number | null;
    frames_from: string | null;
  };
  frames: FrameStats;
  play: FrameStats & { startup_frames: number; startup_s: number };
  freeze: Freeze | null;
  bound: { kind: string; basis: string; reason: string; fix: string | null };
  phases: Phase[];
  syncs: Sync[];
  groups: Group[];
  findings: Finding[];
  missing: string[];
  gpu_profile?: { units: UnitLoad[]; top_passes: Pass[] };
  omitted: Record<string, number>;
}

interface DrawImage {
  label: string | null;
  width?: number;
  height?: number;
  format?: string | null;
  levels?: number;
  bytes?: number;
  window?: boolean;
}
interface Drawn {
  pass: string | null;
  ms: number | null;
  share: number | null;
  draws: number;
  triangles: number | null;
  triangles_after_clip: number | null;
  samples: number | null;
}
interface DrawGroup extends Drawn {
  function: string | null;
  location: string | null;
  call: string | null;
  kind: string;
  calls: number;
  shader: { label: string | null; hash: string | null } | null;
  texture_count: number;
  textures: DrawImage[];
  target: DrawImage | null;
  state: {
    blend: boolean;
    blend_function: string | null;
    depth_test: boolean;
    depth_function: string | null;
  } | null;
  experiments?: { cost: string | null; saving_ms: number | null };
}
interface Draws {
  frame: number | null;
  totals: Drawn;
  passes: (Drawn & { reads: (string | null)[] })[];
  groups: DrawGroup[];
  findings: Explanation['findings'];
  missing: string[];
  omitted: Record<string, number>;
}
interface Picture {
  pass: string | null;
  width: number;
  height: number;
}
interface Summary extends Interval {
  draws?: Draws;
  pictures: Picture[];
  version: string;
  file: string;
  bound_title: string;
  coarse: boolean;
  typical: number;
  frame_thread: number;
  busy_stride: number;
  setup: Record<string, string>;
  warnings: string[];
  causes: Cause[];
  accounts: Account[];
  block_count: number;
  blocks: Block[];
  tables: {
    frame_count: number;
    calls: Call[];
    basis: string | null;
    functions: HotFunction[];
    passes: Pass[];
    pass_tree: { name: string; parent: number }[];
    omitted: Record<string, number>;
  };
  explain: Explanation;
}

interface Thread {
  name: string;
  tid: number;
  role: string;
  /** The name that it shares with others. */
  pool?: string;
}
interface PackedTable {
  rows: number;
  columns: Record<string, Float64Array>;
}
interface StackFrame {
  name: string;
  location: string;
  own: boolean;
}

/** What a wait waited for. */
interface WaitLink {
  time: number | null;
  thread: number;
  name: string;
  stack: number;
}

/** A call, a zone, a piece of GPU work or a run of samples. */
interface TimedEvent extends Interval {
  name: string;
  kind: string;
  category: string;
  track: string;
  trackName: string;
  thread: number;
  stack: number;
  /** Its line within the track, once laid out. */
  lane: number;
  /** For GPU work, when it was handed over; else its start. */
  issued: number;
  cpuMs?: number;
  link?: WaitLink;
  approximate?: boolean;
}

/** How a thread spent an interval. Each time is negative if unknown. */
interface Slice extends Interval {
  thread: number;
  runMs: number;
  readyMs: number;
  faults: number;
}
interface KindTime {
  kind: string;
  ms: number;
  waits: boolean;
}
interface FrameUsage {
  kinds: KindTime[];
  loads: { thread: number; ms: number }[];
}

interface BlockDetail {
  block: Block;
  events: TimedEvent[];
  samples: TimedEvent[];
  slices: Slice[];
  usage: Map<number, FrameUsage>;
}

/** A thread or a GPU queue. Each lane is in order of time, without overlaps. */
interface Track {
  key: string;
  name: string;
  thread: number;
  lanes: TimedEvent[][];
  samples: TimedEvent[];
  slices: Slice[];
}

/** A track's place on the canvas, before scrolling. */
interface Row {
  track: Track;
  top: number;
  height: number;
  lanes: number;
  note: string;
}

interface ArrowEnd {
  track: string;
  lane: number;
  time: number;
}
interface Arrow {
  from: ArrowEnd;
  to: ArrowEnd;
  strong: boolean;
  guessed: boolean;
}

interface Column<Item> {
  title: string;
  cell: (item: Item) => Node | string;
  /** A column without it cannot be sorted. Numbers sort largest first. */
  key?: (item: Item) => number | string;
  numeric?: boolean;
  ascending?: boolean;
}

/** Part of a frame's account. Its time is negative where it is taken off another's. */
interface Piece {
  ms: number;
  thread: number;
  kind: string;
  call: number;
  stack: number;
  /** Innermost first. */
  zones: number[];
}
/** Of the slowdown with that index and count. */
interface Account {
  index: number;
  count: number;
  slow: Piece[];
  usual: Piece[];
}
interface StripPart {
  label: string;
  category: string;
  ms: number;
}
interface FlameNode {
  ms: number;
  category: string;
  children: Map<string, FlameNode>;
}
