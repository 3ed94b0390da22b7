// What the tools need from outside.

/** File content as the user sees it. The editor's implementation goes through unsaved buffers. */
export interface Files {
  /** The unsaved buffer, encoded as it would be saved, or else the bytes on disk. Rejects as `fs.readFile` does. */
  read(path: string): Promise<Uint8Array>;
  /** Resolves once exactly these bytes are on disk. Creates missing folders. */
  write(path: string, bytes: Uint8Array): Promise<void>;
}

export interface Diagnostic {
  path: string;
  /** Counts from 1. */
  line: number;
  severity: 'error' | 'warning';
  message: string;
}

export interface Diagnostics {
  /** The editor's problems now, for one file or for all. */
  current(path?: string): Diagnostic[];
  /** Resolves when the file's problems have been updated after an edit, or after a short wait. */
  settled(path: string): Promise<void>;
}
