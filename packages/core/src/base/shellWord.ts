/** Text as one word of a POSIX shell's command line, whatever it holds. */
export const shellWord = (word: string): string =>
  /^[\w+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
