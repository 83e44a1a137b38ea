const ignore = () => {}

/** The build puts this in place of the `neovim` package's logger, which loads winston and silences the console. */
export const getLogger = () => ({ level: 'error', info: ignore, warn: ignore, error: ignore, debug: ignore })
