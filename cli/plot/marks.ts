import { AREA, INK, type Frame } from './frame.ts';
import { element, Occupancy, round, text, textWidth, type Box } from './svg.ts';
import type { EventMark, PaneKind, PaneMark, Trace } from './trace.ts';

/** From Okabe and Ito's palette, for readers who are colour-blind. Dashes tell the kinds apart in grey too. */
export const PANE_STYLES = {
  early: { name: 'early', stroke: '#b87a00', dashes: '9 3' },
  onTime: { name: 'on-time', stroke: '#0072b2', dashes: 'none' },
  late: { name: 'late', stroke: '#b4508c', dashes: '14 3 3 3' },
  retraction: { name: 'retracted', stroke: '#6e7781', dashes: '2 3' },
} as const satisfies Record<PaneKind, object>;
export const WATERMARK = { stroke: '#009e73', 'stroke-width': 2, fill: 'none' };

const REFUSED = '#d53e00';
const LABEL_SIZE = 12;
/** With more than these, labels would hide the picture. */
const MAX_LABELLED_EVENTS = 60;
const MAX_LABELLED_BARS = 80;
/** A retraction leaves with the pane that replaces it, and is drawn this far below. */
const RETRACTION_DROP = 6;

/** The panes, of however many keys, that fall on the same pixels. */
interface Bar {
  readonly kind: PaneKind;
  readonly left: number;
  readonly right: number;
  readonly y: number;
  readonly panes: PaneMark[];
}

export function drawMarks(trace: Trace, frame: Frame): string[] {
  const occupancy = new Occupancy();
  const bars = barsOf(trace, frame);
  const isSparse = bars.length <= MAX_LABELLED_BARS;
  const hasManyKeys = new Set(bars.flatMap(({ panes }) => panes.map(({ key }) => key))).size > 1;
  const events = drawEvents(trace, frame, occupancy);
  const watermark = drawWatermark(trace, frame, occupancy);
  const drawnBars = bars.map((bar) => paneLine(bar.kind, bar.left, bar.right, bar.y, isSparse ? 3 : 2));
  if (!isSparse) return [...events, ...watermark, ...drawnBars];

  for (const { left, right, y } of bars) occupancy.take({ left, right, top: y - 1.5, bottom: y + 1.5 });
  const labels = bars.flatMap((bar) => drawLabel(bar, hasManyKeys, occupancy));
  // Without it, the watermark would show between a pane's dashes.
  const backing = element('path', {
    d: bars.map((bar) => `M${bar.left} ${bar.y}H${bar.right}`).join(''),
    stroke: 'white',
    'stroke-width': 3,
  });
  return [...drawWindows(bars), ...watermark, backing, ...drawnBars, ...events, ...labels];
}

export function paneLine(kind: PaneKind, x1: number, x2: number, y: number, width: number): string {
  const { stroke, dashes } = PANE_STYLES[kind];
  return element('line', { x1, x2, y1: y, y2: y, stroke, 'stroke-width': width, 'stroke-dasharray': dashes });
}

export function cross(x: number, y: number, size: number): string {
  const d = `M${round(x - size)} ${round(y - size)}l${2 * size} ${2 * size}m0 ${-2 * size}l${-2 * size} ${2 * size}`;
  return element('path', { d, stroke: REFUSED, 'stroke-width': size / 2 });
}

function barsOf(trace: Trace, frame: Frame): Bar[] {
  const bars = new Map<string, Bar>();
  for (const kind of Object.keys(PANE_STYLES) as PaneKind[]) {
    for (const pane of trace.panes[kind].items) {
      // A pixel off each end keeps neighbouring windows apart.
      const left = Math.round(frame.x(pane.start ?? -Infinity)) + 1;
      const right = Math.max(left + 2, Math.round(frame.x(pane.end ?? Infinity)) - 1);
      const y = Math.round(frame.y(pane)) + (kind === 'retraction' ? RETRACTION_DROP : 0);
      const place = [kind, left, right, y].join();
      const bar = bars.get(place) ?? { kind, left, right, y, panes: [] };
      bars.set(place, bar);
      bar.panes.push(pane);
    }
  }
  return [...bars.values()];
}

/** A shaded column for each window, up to its last pane. */
function drawWindows(bars: readonly Bar[]): string[] {
  const tops = new Map<string, Bar>();
  for (const bar of bars.filter(({ kind }) => kind !== 'retraction').sort((a, b) => b.y - a.y)) {
    tops.set(`${bar.left} ${bar.right}`, bar);
  }
  return [...tops.values()].map(({ left, right, y }) =>
    element('rect', { x: left, y, width: right - left, height: AREA.bottom - y, fill: '#0072b2', opacity: '0.05' }),
  );
}

/** A staircase, which stops where it leaves the picture. */
function drawWatermark({ watermarks, lastWatermark }: Trace, frame: Frame, occupancy: Occupancy): string[] {
  if (lastWatermark === null) return [];
  let path = '';
  let [x, y] = [AREA.left, AREA.bottom];
  const riseTo = (top: number): void => {
    occupancy.take({ left: x - 2, right: x + 2, top, bottom: y });
    path += x === AREA.left ? `M${x} ${top}` : `V${top}`;
    y = top;
  };
  for (const point of [...watermarks.items, lastWatermark]) {
    const next = Math.round(frame.x(point.time));
    if (next === x) continue;
    riseTo(Math.round(frame.y(point)));
    path += `H${next}`;
    x = next;
  }
  if (x < AREA.right) riseTo(AREA.top);
  return [element('path', { d: path, ...WATERMARK })];
}

function drawEvents({ events, lateEvents }: Trace, frame: Frame, occupancy: Occupancy): string[] {
  const place = (event: EventMark): [number, number] => [Math.round(frame.x(event.time)), Math.round(frame.y(event))];
  if (events.offered + lateEvents.offered > MAX_LABELLED_EVENTS) {
    const dots = new Set(events.items.map((event) => `M${place(event).join(' ')}h.1`));
    const style = { stroke: INK, 'stroke-width': dots.size > 500 ? 2 : 4, 'stroke-linecap': 'round', opacity: '0.45' };
    const crosses = new Set(lateEvents.items.map((event) => cross(...place(event), 2.5)));
    return [element('path', { d: [...dots].join(''), ...style }), ...crosses];
  }

  const dots = events.items.map((event) => {
    const [x, y] = place(event);
    const fits = event.label !== '' && event.label.length <= 3;
    const r = fits ? 10 : 4;
    occupancy.take({ left: x - r, right: x + r, top: y - r, bottom: y + r });
    if (!fits) return element('circle', { cx: x, cy: y, r, fill: INK });
    const ring = element('circle', { cx: x, cy: y, r, fill: 'white', stroke: INK });
    return ring + text(event.label, x, y + 3.5, { 'text-anchor': 'middle', 'font-size': 10 });
  });
  const crosses = lateEvents.items.map((event) => {
    const [x, y] = place(event);
    const label = event.label.length <= 6 ? event.label : '';
    occupancy.take({ left: x - 6, right: x + 9 + textWidth(label, LABEL_SIZE), top: y - 6, bottom: y + 6 });
    return cross(x, y, 5) + text(label, x + 9, y + 4, { fill: REFUSED });
  });
  return [...dots, ...crosses];
}

/** In the first free place by its bar. With none, it is left out. */
function drawLabel({ kind, left, right, y, panes }: Bar, hasManyKeys: boolean, occupancy: Occupancy): string[] {
  const values = panes.map(({ key, label }) => (hasManyKeys ? `${key}: ${label}` : label));
  const content = values.length > 3 ? `${values[0]}, …` : values.join(', ');
  const width = textWidth(content, LABEL_SIZE);
  const [above, below] = [y - 3 - LABEL_SIZE, y + 3];
  const boxes = (kind === 'retraction' ? [below] : [above, below]).flatMap((top) =>
    [0.5, 0.3, 0.7, 0, 1]
      .map((share) => left + 3 + share * (right - left - width - 6))
      .map((start): Box => ({
        left: start,
        right: start + width,
        top,
        bottom: top + LABEL_SIZE,
      })),
  );
  const box = boxes.find((one) => one.left >= AREA.left && one.right <= AREA.right && occupancy.isFree(one));
  if (box === undefined) return [];
  occupancy.take(box);
  const style: Record<string, string> =
    kind === 'retraction' ? { 'text-decoration': 'line-through' } : { 'font-weight': 'bold' };
  return [
    text(content, box.left + width / 2, box.bottom - 2, {
      'text-anchor': 'middle',
      fill: PANE_STYLES[kind].stroke,
      ...style,
    }),
  ];
}
