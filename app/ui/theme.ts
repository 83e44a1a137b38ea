import { createSignal } from 'solid-js'

export const themes = ['system', 'light', 'dark'] as const

const key = 'vibeward.theme'
const [chosenTheme, setChosenTheme] = createSignal(localStorage.getItem(key) ?? 'system')
export { chosenTheme }

export function applyTheme(): void {
  const theme = chosenTheme()
  document.documentElement.dataset.theme = theme
  // An installed window's title bar takes the first of these that applies.
  for (const colour of document.querySelectorAll<HTMLMetaElement>('meta[name=theme-color]')) {
    const { scheme } = colour.dataset
    colour.media =
      theme === 'system' ? `(prefers-color-scheme: ${scheme})` : theme === scheme ? 'all' : 'not all'
  }
}

export function chooseTheme(theme: string): void {
  localStorage.setItem(key, setChosenTheme(theme))
  applyTheme()
}

const systemDark = matchMedia('(prefers-color-scheme: dark)')
const [isSystemDark, setSystemDark] = createSignal(systemDark.matches)
systemDark.addEventListener('change', ({ matches }) => setSystemDark(matches))

export const isDark = () => (chosenTheme() === 'system' ? isSystemDark() : chosenTheme() === 'dark')
