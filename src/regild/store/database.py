"""Connections and transactions, alike on SQLite and PostgreSQL."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from regild.errors import InputError, ProjectError, import_extra
from regild.store import schema

BUSY_SECONDS = 60
POSTGRESQL_CONNECTIONS = 20
_COPIED_ROWS = 20_000
_VERSION = sa.Table("alembic_version", sa.MetaData(), sa.Column("version_num", sa.Text))


def postgresql_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        # The text is not repeated, because it may hold a password.
        raise InputError("The database must be given as postgresql://USER@HOST/DATABASE. Leave it out for SQLite.")
    return url.set(drivername="postgresql")


class Database:
    """Writers take turns, so the log's order is also the order of its commits."""

    def __init__(self, engine: sa.Engine, name: str, namespace: str | None = None) -> None:
        self.name = name
        self._engine = engine
        self._namespace = namespace
        self._writing = threading.RLock()
        # An in-memory database is one connection, so its readers take turns too.
        self._reading: AbstractContextManager[Any] = (
            self._writing if isinstance(engine.pool, sa.StaticPool) else nullcontext()
        )
        self._closed = False

    @classmethod
    def in_memory(cls) -> Database:
        engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool, connect_args={"check_same_thread": False})
        schema.metadata.create_all(engine)
        return cls(engine, "the in-memory project")

    @classmethod
    def sqlite(cls, path: Path) -> Database:
        url = sa.URL.create("sqlite", database=str(path))
        engine = sa.create_engine(url, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1, hide_parameters=True)

        @sa.event.listens_for(engine, "connect")
        def configure(connection: Any, _record: Any) -> None:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves the data in the drive's cache

        return cls(engine, str(path))

    @classmethod
    def postgresql(cls, url: sa.URL, namespace: str) -> Database:
        """Each project has a schema of its own, so one database can hold many.

        Nothing is kept in the session, neither a search path nor a prepared statement, so a pooler may swap it.
        """
        import_extra("psycopg", "postgres")
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"prepare_threshold": None, "connect_timeout": 10, "client_encoding": "utf8"},
            execution_options={"schema_translate_map": {None: namespace}},
            isolation_level="AUTOCOMMIT",  # a read is one round trip, and `write` opens its own transaction
            pool_size=POSTGRESQL_CONNECTIONS,
            pool_pre_ping=True,
            hide_parameters=True,
        )
        return cls(engine, url.set(query={}).render_as_string(hide_password=True), namespace)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._reading, self._connection() as connection:
            yield connection

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[sa.Connection]:
        """A transaction that excludes every other writer, in any process. It is committed when the block ends.

        A `durable` one waits for the disk, and so outlives a power cut. Only here may plain SQL name a bare table.
        """
        with self._writing, self._connection() as connection:
            if self._namespace is None:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                hurry = "" if durable else "SET LOCAL synchronous_commit = off;"
                lock = f"SELECT pg_advisory_xact_lock({crc32(self._namespace.encode())})"
                path = f"SET LOCAL search_path = {self._namespace};"
                connection.exec_driver_sql(f"BEGIN ISOLATION LEVEL READ COMMITTED; {path} {hurry} {lock}")
            yield connection
            connection.commit()
            if durable and self._namespace is None:
                # Into the main file at once, so that a copy of it alone is up to date. The commit holds without this.
                with suppress(DBAPIError):
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()

    def revision(self) -> str | None:
        """The schema's version, or None if the database holds no project."""
        with self.read() as connection:
            if not sa.inspect(connection).has_table(_VERSION.name, self._namespace):
                return None
            revision: str | None = connection.scalar(sa.select(_VERSION.c.version_num))
            return revision

    def migrate(self) -> None:
        """Create the tables or bring them up to date, in one transaction."""
        if self.revision() == schema.REVISION:
            return
        from alembic import command, config, util  # slow to import, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with self.write() as connection:
            if self._namespace is not None:
                connection.execute(sa.schema.CreateSchema(self._namespace, if_not_exists=True))
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                raise ProjectError(f"{self.name} was saved by a newer regild. Upgrade regild to open it.") from error

    def compact(self) -> None:
        """Rewrite the database's files, so that deleted content is no longer in them."""
        statements = ["VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"]
        if self._namespace is not None:
            statements = [f"VACUUM FULL {self._namespace}.{table}" for table in schema.metadata.tables]
        with self._writing, self._connection() as connection:
            for statement in statements:
                connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(statement)
                connection.commit()

    def copy_to(self, other: Database) -> None:
        """Copy every table into an empty SQLite store. Each is read as it stood at one moment, while writers go on."""
        if self._engine.url.database and not self._namespace:
            with self.read() as reader, other.read() as writer:  # SQLite copies its pages ten times as fast
                reader.connection.driver_connection.backup(writer.connection.driver_connection)  # type: ignore[union-attr]
            return
        with self.read() as reader, other.write() as writer:
            for table in schema.metadata.sorted_tables:
                for records in reader.execute(table.select()).mappings().partitions(_COPIED_ROWS):
                    writer.execute(table.insert(), list(map(dict, records)))

    def drop(self) -> None:
        """Remove a project's schema from PostgreSQL. A SQLite store goes with its folder."""
        if self._namespace is not None:
            with self.write() as connection:
                connection.execute(sa.schema.DropSchema(self._namespace, cascade=True, if_exists=True))

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        if self._closed:
            raise ProjectError("The project is closed. Open it again with Project.open.")
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).strip().splitlines()[0]
            raise ProjectError(
                f"The store {self.name} failed: {cause}. "
                "Check that it can be reached and written, and has free space; then try again."
            ) from error
