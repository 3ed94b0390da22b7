import { main } from './setup/main';
import { writeNotices } from './setup/notices';

main(writeNotices);
