// The workbench finds markup in most strings. These keep other people's text plain.

/** For the status bar and quick picks, where `$(name)` is an icon. */
export const plainLabel = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(/\$\((?=[\w~-]+\))/g, '\\$(')
    .trim();

/** For notifications, where `[label](command:id)` is a link that runs a command. */
export const plainMessage = (text: string): string => text.replaceAll('](', '] (');
