import { Upload } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { messageOf, rest } from '../api.ts';
import { count } from '../format.ts';
import { go, runLink, runsLink } from '../route.ts';
import { changes } from '../session.ts';
import { notify } from '../ui/notices.tsx';

interface ImportResult {
  imported: number;
  runIds: string[];
  warnings: { line?: number; message: string }[];
}

const WARNINGS_SHOWN = 5;

async function importFile(file: File): Promise<string[]> {
  try {
    const response = await rest('/import', {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream' },
      body: file,
    });
    const { imported, runIds, warnings } = (await response.json()) as ImportResult;
    const lines = [
      imported > 0 ? `Imported ${count(imported, 'run')} from ${file.name}.` : `${file.name} holds nothing new.`,
      ...warnings.slice(0, WARNINGS_SHOWN).map(({ line, message }) => (line ? `Line ${line}: ${message}` : message)),
      ...(warnings.length > WARNINGS_SHOWN ? [`And ${count(warnings.length - WARNINGS_SHOWN, 'more warning')}.`] : []),
    ];
    notify({ tone: warnings.length > 0 ? 'warn' : 'plain', text: lines.join('\n') });
    return runIds;
  } catch (error) {
    notify({ tone: 'bad', text: `${file.name} was not imported. ${messageOf(error)}` });
    return [];
  }
}

/** Then shows what came: imported runs keep their own dates, so they could lie far down the list. */
async function importFiles(files: File[]): Promise<void> {
  let runIds: string[] = [];
  for (const file of files) runIds = runIds.concat(await importFile(file));
  changes.set({});
  if (runIds[0] !== undefined) go(runIds.length === 1 ? runLink(runIds[0]) : runsLink({ mode: 'IMPORT' }));
}

export function ImportButton(): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className="button" onClick={() => input.current?.click()}>
        <Upload /> Import
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        onChange={({ target }) => {
          void importFiles([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}

/** The whole window takes dropped files. */
export function DropZone(): ReactNode {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const left = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
      if (event.type === 'drop') void importFiles([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, onDrag, { signal: left.signal });
    return () => left.abort();
  }, []);
  return (
    over && (
      <div className="drop-zone">
        <Upload /> Drop a transcript, a trajectory or an export to import it
      </div>
    )
  );
}
