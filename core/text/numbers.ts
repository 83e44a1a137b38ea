export const figure = (count: number) => count.toLocaleString('en')

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${figure(count)} ${count === 1 ? noun : plural}`

/** Never 0% for some, nor 100% for nearly all. */
export function share(part: number, whole: number): string {
  const percent = Math.floor((100 * part) / whole)
  return part > 0 && percent === 0 ? '<1%' : `${percent}%`
}
