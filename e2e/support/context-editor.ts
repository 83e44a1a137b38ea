import { expect, type Page } from '@playwright/test'

export const nodeRow = (page: Page, name: string) =>
  page
    .getByRole('list', { name: 'Nodes' })
    .getByRole('listitem')
    .filter({ has: page.getByText(name, { exact: true }) })

export async function addNode(page: Page, name: string, content: string, type = 'spec'): Promise<void> {
  await page.getByRole('button', { name: 'Add Node' }).click()
  await page.getByLabel('Name', { exact: true }).fill(name)
  await page.getByLabel('Type', { exact: true }).selectOption(type)
  await page.getByLabel('Content').fill(content)
  await page.getByRole('button', { name: 'Create Node' }).click()
  await expect(page.getByRole('dialog')).toBeHidden()
}

export async function editNode(page: Page, name: string, content: string): Promise<void> {
  await page.getByRole('button', { name: `Edit ${name}` }).click()
  await page.getByLabel('Content').fill(content)
  await page.getByRole('button', { name: 'Save Changes' }).click()
  await expect(page.getByRole('dialog')).toBeHidden()
}
