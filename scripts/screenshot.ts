// Writes media/screenshot.png: the demo in real VS Code, with the chat and the context panel side by side.
import '../test/support/setup';
import { join } from 'node:path';
import { newPage, openEditor, stopEditors } from '../test/e2e/support/editor';
import { main, ROOT } from './setup/main';

const PANE = { width: 400, height: 860 };
/** The workbench's title bar and status bar. */
const CHROME_PX = 57;

async function takePanes(): Promise<Buffer[]> {
  const editor = await openEditor();
  const { page, sidebar } = editor;
  await page.setViewportSize({ width: 1280, height: PANE.height + CHROME_PX });
  await editor.setSidebarWidth(PANE.width);
  const pane = async () => {
    await page.mouse.move(1000, 400);
    await editor.input.focus();
    const clip = await page.locator('.part.sidebar').boundingBox();
    return page.screenshot({ clip: clip ?? undefined, animations: 'disabled' });
  };
  const approveEditAndTests = async () => {
    for (const ask of ['Allow Edit?', 'Allow Bash?']) {
      await editor.sees(ask);
      await editor.click('Allow once');
    }
  };

  await editor.command('Strata: Start the Demo');
  await editor.sees('replies are scripted');
  await editor.send('Ten tins should get the bulk discount, but they do not. Find out why and fix it.');
  await approveEditAndTests();
  await editor.sees('Review changes');
  await editor.idle();
  const chat = await pane();

  await editor.send('What did that cost our customers?');
  await editor.sees('watch the meter drop');
  await editor.idle();
  await editor.send('/fold');
  await editor.sees('Folded');
  await editor.send('Add a test for free shipping.');
  await approveEditAndTests();
  await editor.sees('to replace our history');
  await editor.idle();
  await editor.click(/^Context:/);
  await editor.click(/^L2/);
  const layers = await pane();

  await editor.click(/^Layers/);
  await editor.click(/^Cache/);
  await sidebar.getByRole('slider').press('PageUp');
  return [chat, layers, await pane()];
}

main(async () => {
  try {
    const panes = (await takePanes()).map((png) => `<img src="data:image/png;base64,${png.toString('base64')}">`);
    const page = await newPage();
    await page.setContent(`<div style="display: inline-flex; gap: 12px">${panes.join('')}</div>`);
    await page.locator('div').screenshot({ path: join(ROOT, 'media/screenshot.png'), omitBackground: true });
  } finally {
    await stopEditors();
  }
});
