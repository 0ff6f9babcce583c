// The browser's storage, as JSON. It may be full or turned off, and the page then works without it.

function wrap(open) {
  const attempt = (work) => {
    try {
      return work(open());
    } catch {
      return undefined;
    }
  };
  return {
    get: (name) => attempt((storage) => JSON.parse(storage.getItem(`regild ${name}`))) ?? undefined,
    set: (name, value) => attempt((storage) => storage.setItem(`regild ${name}`, JSON.stringify(value))),
    remove: (name) => attempt((storage) => storage.removeItem(`regild ${name}`)),
    under: (prefix) =>
      attempt((storage) =>
        Object.keys(storage)
          .filter((name) => name.startsWith(`regild ${prefix}`))
          .map((name) => JSON.parse(storage.getItem(name))),
      ) ?? [],
  };
}

export const lasting = wrap(() => localStorage);
export const thisTab = wrap(() => sessionStorage);
