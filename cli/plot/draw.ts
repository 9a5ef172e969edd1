import { count } from '../words.ts';
import { AREA, FAINT_INK, Frame, HEIGHT, INK, WIDTH } from './frame.ts';
import { cross, drawMarks, PANE_STYLES, paneLine, WATERMARK } from './marks.ts';
import { element, escape, text, textWidth } from './svg.ts';
import type { PaneKind, Trace } from './trace.ts';

const LEGEND_Y = 66;
const FONT_SIZE = 12;

/** The same trace always gives the same bytes. `aggregate` is the one whose value labels the panes. */
export function drawPlot(trace: Trace, flow: string, aggregate: string): string {
  const frame = new Frame(trace);
  const title = `${flow}: step ${trace.step}${trace.key === undefined ? '' : `, key ${trace.key}`}`;
  const picture =
    trace.events.offered + trace.lateEvents.offered === 0
      ? [text('No event reached this window.', WIDTH / 2, HEIGHT / 2, { 'text-anchor': 'middle', 'font-size': 16 })]
      : [...drawLegend(trace), ...frame.draw(), ...drawMarks(trace, frame)];
  const attributes = {
    xmlns: 'http://www.w3.org/2000/svg',
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    width: WIDTH,
    height: HEIGHT,
    role: 'img',
    'font-family': 'Helvetica, Arial, sans-serif',
    'font-size': FONT_SIZE,
    fill: INK,
  };
  return `${element('svg', attributes, [
    element('title', {}, [escape(title)]),
    element('rect', { width: WIDTH, height: HEIGHT, fill: 'white' }),
    text(title, AREA.left, 24, { 'font-size': 16, 'font-weight': 'bold' }),
    text(summaryOf(trace, frame, aggregate), AREA.left, 43, { fill: FAINT_INK }),
    ...picture,
  ])}\n`;
}

function summaryOf({ events, lateEvents, panes }: Trace, frame: Frame, aggregate: string): string {
  const paneSamples = Object.values(panes);
  const paneCount = paneSamples.reduce((sum, { offered }) => sum + offered, 0);
  const isSampled = [events, lateEvents, ...paneSamples].some(({ items, offered }) => items.length < offered);
  const isClipped = [...events.items, ...lateEvents.items].some(({ time }) => !frame.eventTime.holds(time));
  const late = lateEvents.offered === 0 ? '' : ` (${lateEvents.offered.toLocaleString('en-US')} too late)`;
  return [
    `${count(events.offered + lateEvents.offered, 'event')}${late} and ${count(paneCount, 'pane')}, which report ${JSON.stringify(aggregate)}.`,
    isSampled ? ' An even sample is drawn.' : '',
    isClipped ? ' Outliers are on the edge.' : '',
  ].join('');
}

/** Names only what the picture has. */
function drawLegend(trace: Trace): string[] {
  const y = LEGEND_Y - 4;
  const entries: [isDrawn: boolean, name: string, width: number, draw: (x: number) => string][] = [
    [true, 'event', 8, (x) => element('circle', { cx: x + 4, cy: y, r: 4, fill: INK })],
    [trace.lateEvents.offered > 0, 'too late', 8, (x) => cross(x + 4, y, 4)],
    [
      trace.lastWatermark !== null,
      'watermark',
      22,
      (x) => element('path', { d: `M${x} ${y + 4}h11v-8h11`, ...WATERMARK }),
    ],
    ...(Object.keys(PANE_STYLES) as PaneKind[]).map((kind): (typeof entries)[number] => [
      trace.panes[kind].offered > 0,
      `${PANE_STYLES[kind].name} pane`,
      23,
      (x) => paneLine(kind, x, x + 23, y, 3),
    ]),
  ];
  let x = AREA.left;
  return entries.flatMap(([isDrawn, name, width, draw]) => {
    if (!isDrawn) return [];
    const drawn = [draw(x), text(name, x + width + 5, LEGEND_Y)];
    x += Math.round(width + textWidth(name, FONT_SIZE) + 14);
    return drawn;
  });
}
