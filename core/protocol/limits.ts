const MB = 1024 * 1024

/** The manual lists these in docs/limits.md. */
export const limits = {
  messageBytes: 5 * MB,
  imageBytes: 5 * MB,
  contextBytes: 0.25 * MB,
  contextEntries: 100,
  queuedDeliveries: 20,
  newWorkers: 20,
  workerDepth: 3,
  resumptions: 3,
  chatFileBytes: 100 * MB,
  frameBytes: 64 * MB,
  backlogBytes: 32 * MB,
  nodeBytes: 5 * MB,
  copilotBytes: 0.1 * MB,
  dataFileBytes: 30 * MB,
  importBytes: 200 * MB,
  sandboxPaths: 500,
  projectFiles: 300_000,
  codeFileBytes: 2 * MB,
  checkedFileBytes: 10 * MB,
  keptFileBytes: 50 * MB,
  keptAtOnceBytes: 500 * MB,
  keptAtOnceFiles: 20_000,
  ignoredFolderFiles: 1000,
  ignoredFolderBytes: 100 * MB,
  diffedFileBytes: 5 * MB,
  diffedTurnBytes: 20 * MB,
  proposalBytes: 32 * 1024,
  pluginFiles: 5000,
  pluginCodeBytes: 200 * MB,
}

export function refuseOver(limit: number, bytes: number, what: string): void {
  if (bytes <= limit) return
  const size = (Math.ceil((bytes / MB) * 10) / 10).toFixed(1)
  throw new Error(`${what} is ${size} MB. The limit is ${limit / MB} MB.`)
}
