import { type ReactNode, useRef } from 'react';
import { importFiles } from './import-files.ts';

/** Opens the browser's file chooser, and imports what is chosen. */
export function ImportButton({ className, children }: { className: string; children: ReactNode }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className={className} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        onChange={({ target }) => {
          importFiles([...(target.files ?? [])].map((file) => ({ file, inFolder: false })));
          target.value = '';
        }}
      />
    </>
  );
}
