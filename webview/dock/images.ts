// Images pasted or dropped into the input.
import type { ImageBlock } from '../../src/view/types';
import { images, refusal, setImages } from '../state/draft';

const TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
/** The API takes 5 MB of base64, which is four characters for every three bytes. */
const MAX_BYTES = 3_750_000;
const MAX_IMAGES = 20;

function attach(file: File): void {
  const type = TYPES.find((each) => each === file.type);
  if (!type) refusal.value = `${file.name} is not a PNG, JPEG, GIF or WebP image. Mention other files with @.`;
  else if (file.size > MAX_BYTES) refusal.value = `${file.name} is over the limit of 3.75 MB for an image.`;
  else {
    const reader = new FileReader();
    reader.onerror = () => (refusal.value = `${file.name} could not be read.`);
    reader.onload = () =>
      add({ type: 'base64', media_type: type, data: (reader.result as string).split(',')[1] ?? '' });
    reader.readAsDataURL(file);
  }
}

function add(source: ImageBlock['source']): void {
  if (images.value.length < MAX_IMAGES) setImages([...images.value, { type: 'image', source }]);
  else refusal.value = `A message takes at most ${MAX_IMAGES} images.`;
}

/** Office programs put a picture of copied text beside the text, and then the text is what was meant. */
export function attachImages(event: Event, transfer: DataTransfer | null): void {
  if (!transfer?.files.length || transfer.types.includes('text/rtf')) return;
  event.preventDefault();
  refusal.value = '';
  for (const file of transfer.files) attach(file);
}
