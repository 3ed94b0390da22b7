// Writes the .vsix to the project's root.
import { name, version } from '../package.json';
import { main } from './setup/main';
import { writeNotices } from './setup/notices';
import { writeVsix } from './setup/vsix';

main(async () => {
  await writeNotices();
  await writeVsix(`${name}-${version}.vsix`);
});
