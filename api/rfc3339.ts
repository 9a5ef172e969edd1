export const TIME_PATTERN =
  '[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?([Zz]|[+-][0-9]{2}:[0-9]{2})';

const TIME = new RegExp(`^${TIME_PATTERN}$`);

/** Whether `Date.parse` reads the text rightly. By itself it takes 30 February for a day in March. */
export function isRfc3339(text: string): boolean {
  const date = text.slice(0, 10);
  return TIME.test(text) && !Number.isNaN(Date.parse(text)) && new Date(date).toISOString().startsWith(date);
}
