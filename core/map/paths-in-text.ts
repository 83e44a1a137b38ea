/** The words of a text that could be paths, each once: those with a slash or an extension. URLs are left out. */
export function pathsIn(text: string): string[] {
  const paths = text
    .split(/[\s`"',;:<>|*]+|\]\(/)
    .filter((word) => word.length < 300 && !word.startsWith('//'))
    .map((word) => word.replace(/^[([]*@?(\.\/)?|(#L?\d\S*|[.)\]?!]+)$/g, ''))
  return [...new Set(paths.filter((path) => /[^./]\/|[^.]\.[a-z]\w*$/i.test(path)))]
}
