/** Whether text has the shape of an IP address, and so is no name. The server checks the rest. */
export const isAddress = (text: string): boolean =>
  /^(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i.test(text)

export const isDomainName = (text: string): boolean => /^(?:[\w-]+\.)+[a-z][a-z\d-]+\.?$/i.test(text)
