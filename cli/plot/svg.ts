type Attributes = Readonly<Record<string, string | number>>;

/** Wide enough for the usual sans-serif fonts, as a share of the font's size. */
const CHARACTER_WIDTH = 0.58;

/** `children` is markup. Text from a flow or its data goes in through `text`. */
export function element(name: string, attributes: Attributes, children: readonly string[] = []): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === 'number' ? round(value) : escape(value)}"`,
  );
  const open = `<${name}${written.join('')}`;
  if (children.length === 0) return `${open}/>`;
  return children.length === 1 ? `${open}>${children[0]}</${name}>` : `${open}>\n${children.join('\n')}\n</${name}>`;
}

export function text(content: string, x: number, y: number, attributes: Attributes = {}): string {
  return element('text', { x, y, ...attributes }, [escape(content)]);
}

export function textWidth(content: string, fontSize: number): number {
  return content.length * fontSize * CHARACTER_WIDTH;
}

export function round(pixels: number): number {
  return Math.round(pixels * 10) / 10;
}

/** XML cannot hold most control characters or a lone surrogate, even escaped. */
export function escape(content: string): string {
  return content
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export interface Box {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

/** Tells whether a label would cover something. */
export class Occupancy {
  private readonly boxes: Box[] = [];

  take(box: Box): void {
    this.boxes.push(box);
  }

  isFree({ left, right, top, bottom }: Box): boolean {
    return !this.boxes.some((box) => left < box.right && right > box.left && top < box.bottom && bottom > box.top);
  }
}
