/** A new profile would open on VS Code's own welcome page and chat, and offer to forward the fake API's port. */
export const PLAIN_WORKBENCH = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'remote.autoForwardPorts': false,
};
