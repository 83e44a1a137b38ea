import { counted } from '../../text/numbers'

export const lostChatsNews = (count: number) =>
  `${counted(count, 'chat file')} went missing, as after "git clean". Vibeward has a copy.`
