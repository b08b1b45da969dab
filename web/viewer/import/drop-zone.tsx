import { Upload } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { entriesToImport } from '../../../src/client/openclaw-files.ts';
import { notifyFailure } from '../ui/notices.tsx';
import { type ChosenFile, importFiles } from './import-files.ts';

/** A reader gives a folder's entries in batches, and then an empty one. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (!entry.isDirectory)
    return [await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))];
  const wanted = entriesToImport(await entriesOf(entry as FileSystemDirectoryEntry), ({ isDirectory }) => isDirectory);
  return (await Promise.all(wanted.map(filesUnder))).flat();
}

/** An item can be read only during its event, so it is read before anything is awaited. */
async function filesOf(item: DataTransferItem): Promise<ChosenFile[]> {
  const entry = item.webkitGetAsEntry();
  const file = item.getAsFile();
  if (!entry?.isDirectory) return file ? [{ file, inFolder: false }] : [];
  const files = await filesUnder(entry);
  if (files.length === 0) notifyFailure(`${entry.name} holds no .jsonl file to import.`);
  return files.map((found) => ({ file: found, inFolder: true }));
}

/** The whole window takes dropped files and folders. */
export function DropZone(): ReactNode {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const left = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
      if (event.type !== 'drop') return;
      Promise.all([...event.dataTransfer.items].map(filesOf)).then((files) => importFiles(files.flat()), notifyFailure);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, onDrag, { signal: left.signal });
    return () => left.abort();
  }, []);
  return (
    over && (
      <div className="drop-zone">
        <Upload /> Drop a transcript, a trajectory, an export or a folder of them
      </div>
    )
  );
}
