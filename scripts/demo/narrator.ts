import { styleText } from 'node:util';

export interface Narrator {
  /** Announces a step, and shows that time is passing while it runs. */
  step<T>(title: string, work: () => Promise<T>): Promise<T>;
  show(text: string): void;
}

export const SILENT: Narrator = { step: (_, work) => work(), show: () => {} };

export function terminalNarrator(out: NodeJS.WriteStream): Narrator {
  const elapsed = (): string => `${Math.round(process.uptime())} s`;
  const clearLine = (): void => void (out.isTTY && out.write('\r\x1b[K'));
  return {
    async step(title, work) {
      out.write(`\n${styleText('bold', `==> ${title}`)} ${styleText('dim', `[${elapsed()}]`)}\n`);
      const ticking = setInterval(() => out.isTTY && out.write(`\r    ${elapsed()} `), 1000);
      try {
        return await work();
      } finally {
        clearInterval(ticking);
        clearLine();
      }
    },
    show(text) {
      clearLine();
      out.write(`${text.trimEnd().replace(/^/gm, '    ')}\n`);
    },
  };
}
