"""Random work on a project and on its file, against a plain model of what each export must hold."""

import random
from dataclasses import dataclass, field
from itertools import count

import pytest
from shared_files import SharedFile

from regild import Project

NAMES = ["ant", "bee", "cat", "dog", "eel"]


@dataclass(eq=False)
class Label:
    """Renaming changes these in place, wherever they are held."""

    name: str


@dataclass
class Unit:
    imported: Label
    seen: str  # the cell, when regild last read or wrote the file
    events: list = field(default_factory=list)  # answers, and None where the file contradicted one

    @property
    def ours(self):
        return [self.imported, *filter(None, self.events)][-1].name

    @property
    def is_contested(self):
        return self.events[-1:] == [None]

    @property
    def exported(self):
        return self.imported.name if self.is_contested else self.ours


class World:
    """A row is a number, which its text spells out. Its cells are one label, or a tag for each of three tokens."""

    def __init__(self, folder, rng, suffix, tokens, ids):
        self.rng, self.tokens, self.ids, self.folder = rng, tokens, ids, folder
        self.counter, self.labels = count(), []
        self.vocabulary = {name: self.label(name) for name in NAMES[:3]}  # what the file's names mean
        self.cells = {next(self.counter): [name] * (3 if tokens else 1) for name in NAMES[:3] * 3}
        self.units, self.known, self.deleted, self.excluded, self.purged, self.undos = {}, [], {}, [], set(), []
        self.file = SharedFile(folder / f"corpus.{suffix}", self.records(self.cells))
        self.project = self.file.project(folder / "p")
        self.merge()

    def label(self, name):
        self.labels.append(Label(name))
        return self.labels[-1]

    def records(self, cells):
        def record(row, names):
            words = [f"row{row}", "of", f"text{row}"]
            content = {"tokens": words, "tags": names} if self.tokens else {"text": " ".join(words), "label": names[0]}
            return ({"id": f"d{row}"} if self.ids else {}) | content

        return [record(row, names) for row, names in cells.items()]

    def case(self, row, position=0):
        found = self.project.search(f"row{row} of").hits[0].case
        return self.project.case(found.id, [position] if self.tokens else None)

    def merge(self):
        self.known = [row for row in self.cells if row not in self.purged]
        for row in self.known:
            units = self.units.setdefault(row, [Unit(self.vocabulary[name], name) for name in self.cells[row]])
            for unit, name in zip(units, self.cells[row], strict=True):
                meant, was = self.vocabulary[name], self.vocabulary[unit.seen]
                if meant.name != was.name:
                    contradicts = any(unit.events) and meant.name != unit.ours
                    if meant.name != unit.imported.name and (meant.name != unit.ours or unit.is_contested):
                        unit.imported = meant
                    unit.events += [None] * contradicts
                unit.seen = name

    def expected(self, dropped):
        return {row: [unit.exported for unit in self.units[row]] for row in self.known if row not in dropped}

    def save(self):
        self.file.write(self.records(self.cells))
        with self.file.path.open("a") as file:  # so that no edit restores an earlier version by chance
            file.write("\n" * next(self.counter))

    # Someone else

    def edit(self):
        names = self.cells[self.rng.choice(list(self.cells))]
        names[self.rng.randrange(len(names))] = self.rng.choice(sorted(self.vocabulary))
        self.save()
        self.rng.choice([self.add, self.overwrite])()  # two at once may look like another version

    def insert(self):
        rows = list(self.cells.items())
        new = next(self.counter), self.rng.choices(sorted(self.vocabulary), k=3 if self.tokens else 1)
        rows.insert(self.rng.randint(0, len(rows)), new)
        self.cells = dict(rows)
        self.save()

    def delete(self):
        if len(self.cells.keys() - self.purged) > 5:
            del self.cells[self.rng.choice(list(self.cells))]
            self.save()

    # The reviewer

    def answer(self):
        row, name = self.rng.choice(self.known), self.rng.choice(NAMES)
        position = self.rng.randrange(len(self.units[row]))
        if name in self.project.labels and row not in self.excluded:  # which an answer would restore
            events, label = self.units[row][position].events, self.label(name)
            action = self.project.answer(self.case(row, position), [name] if self.tokens else name)
            events.append(label)
            self.undos.append((action, lambda: events.remove(label)))

    def exclude(self):
        self.excluded.append(row := self.rng.choice(self.known))
        self.undos.append((self.project.exclude(self.case(row)), lambda: self.excluded.remove(row)))

    def rename(self):
        old = self.rng.choice(self.project.labels)
        new = self.rng.choice([name for name in NAMES if name != old])
        is_merge, moved = new in self.project.labels, [label for label in self.labels if label.name == old]
        if is_merge and len(self.project.labels) < 3:
            return

        def undo():
            for label in moved if is_merge else [label for label in self.labels if label.name == new]:
                label.name = old

        self.undos.append((self.project.rename_label(old, new), undo))
        for label in moved:
            label.name = new

    def undo(self):
        if self.undos:
            action, undo = self.undos.pop()
            assert self.project.undo() == action
            undo()

    def purge(self):
        if len(self.known) > 6 and len(self.cells.keys() - self.purged) > 6 and (row := self.known[-1]) > 8:
            self.project.purge(self.case(row).id)
            self.purged.add(row)
            self.known.remove(row)

    def add(self):
        self.project.add(self.file.path, prepare=False)
        self.merge()

    def overwrite(self):
        report = self.project.export(self.file.path, overwrite=True)
        self.merge()
        self.cells = self.expected(dropped=())
        assert self.file.read() == self.records(self.cells)
        units = [unit for row in self.known for unit in self.units[row]]
        assert len(report.conflicts) == sum(unit.exported != unit.ours for unit in units)
        self.vocabulary = {name: self.label(name) for name in self.project.labels}
        for unit in units:
            unit.seen = unit.exported

    def reopen(self):
        self.project.close()
        self.project = Project.open(self.folder / "p")

    def check(self):
        out = self.folder / f"out.{self.file.suffix}"
        self.project.export(out)
        assert self.file.read(out) == self.records(self.expected(self.excluded))
        status = self.project.status()
        assert (status.items, status.excluded) == (len(self.known), len({*self.excluded}.intersection(self.known)))


STEPS = {
    World.edit: 4,
    World.insert: 2,
    World.delete: 1,
    World.answer: 5,
    World.exclude: 1,
    World.rename: 3,
    World.undo: 3,
    World.purge: 1,
    World.add: 2,
    World.overwrite: 3,
    World.reopen: 1,
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("ids", [True, False], ids=["ids", "no ids"])
@pytest.mark.parametrize(("suffix", "tokens"), [("csv", False), ("jsonl", True)], ids=["documents", "tokens"])
def test_every_export_agrees_with_the_model(tmp_path, suffix, tokens, ids, seed):
    rng = random.Random(f"{suffix} {ids} {seed}")
    world = World(tmp_path, rng, suffix, tokens, ids)
    try:
        for step in rng.choices(list(STEPS), list(STEPS.values()), k=60):
            step(world)
            world.check()
    finally:
        world.project.close()
