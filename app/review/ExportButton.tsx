import FolderGit from 'virtual:icons/folder-git-2'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { toast } from '../ui/toast'

export function ExportButton(props: { projectId: string }) {
  const { link, maps, projects } = useServices()

  async function exportMap(): Promise<void> {
    const { folder, written, removed } = await link.call('review.export', { projectId: props.projectId })
    const changes = [written > 0 && `${written} written`, removed > 0 && `${removed} removed`].filter(Boolean)
    toast(
      changes.length > 0
        ? `Exported to ${folder}/: ${changes.join(', ')}. Commit it to share the map.`
        : `${folder}/ is up to date.`,
    )
  }

  return (
    <Button
      icon={FolderGit}
      // The bridge exports its replica, which must first have every edit.
      disabled={!projects.exchanged() || maps.sync.isWaiting(props.projectId)}
      title={
        link.online() ? 'Write the map as Markdown files, to share through git' : 'Exporting needs the bridge'
      }
      onClick={exportMap}
    >
      Export map
    </Button>
  )
}
