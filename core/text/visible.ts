/** Control and direction characters could hide part of a command from the person approving it. */
export function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu,
    (sign) => `<U+${sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`,
  )
}

/** For a line of a listing: a repository's text must not steer the terminal. */
export const printable = (line: string) => line.replace(/\p{Cc}+/gu, ' ')

export const visibleLine = (text: string) => visible(text).replace(/\s+/g, ' ')
