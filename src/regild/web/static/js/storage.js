// The browser's storage, as JSON. It may be full or turned off, and the page then works without it.

/** @param {() => Storage} open */
function wrap(open) {
  /** @param {(storage: Storage) => any} work */
  function attempt(work) {
    try {
      return work(open());
    } catch {
      return undefined;
    }
  }
  /** @param {string} place */
  const read = (place) => attempt((storage) => JSON.parse(storage.getItem(place) ?? "null")) ?? undefined;
  return {
    /** @param {string} name */
    get: (name) => read(`regild ${name}`),
    /** @param {string} name @param {unknown} value */
    set: (name, value) => attempt((storage) => storage.setItem(`regild ${name}`, JSON.stringify(value))),
    /** @param {string} name */
    remove: (name) => attempt((storage) => storage.removeItem(`regild ${name}`)),
    /** @type {(prefix: string) => any[]} */
    under: (prefix) =>
      attempt((storage) =>
        Object.keys(storage)
          .filter((place) => place.startsWith(`regild ${prefix}`))
          .map(read),
      ) ?? [],
  };
}

export const lasting = wrap(() => localStorage);
export const thisTab = wrap(() => sessionStorage);
