"""Opens and closes the viewer's worlds: built-in scenes, autosaves, and empty worlds under a new law."""

import functools
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from hopfloom.app.model.controller import Controller
from hopfloom.app.model.law_editor import empty_world
from hopfloom.app.model.session import Session
from hopfloom.app.runtime.autosave import RECOVERED
from hopfloom.base.errors import HopfloomError, unknown
from hopfloom.base.parameters import Choice
from hopfloom.files.opening import open as open_world
from hopfloom.render.view import View
from hopfloom.scenes.catalogue import BUILT_IN

Callback = Callable[[Session], None]


def open_session(
    controller: Controller, title: str, make: Callable[[], Session], then: Callback | None = None
) -> Future[Any]:
    """Make a session in the background, and then show it. Of several that are asked for, the last is shown."""

    def arrive() -> None:
        session = opening.result()
        if controller.opening is opening:
            controller.enter(session)
            if then:
                then(session)

    opening = controller.opening = controller.background_tasks.start(f"Opening {title}", make)
    opening.add_done_callback(lambda _: controller.command_queue.post(arrive))
    return opening


def open_scene(controller: Controller, name: str) -> None:
    if name in controller.library.sessions:
        controller.enter(controller.library.sessions[name])
    else:
        _open_built_in(controller, Choice(*BUILT_IN).check("scene", name), {})


def open_next_scene(controller: Controller) -> None:
    open_scene(controller, controller.library.after(controller.session.name))


def restart(controller: Controller, variant: Mapping[str, Any] = {}) -> None:
    """Open the scene afresh. What was done to it by hand stays in the gallery, as unsaved work.

    A `variant`, such as another lattice, keeps the settings that the user has changed.
    """
    session, world = controller.session, controller.world
    if session.overrides is None:
        raise HopfloomError("only a built-in scene can be opened afresh; open its file again")
    variants = controller.style.variants(world)
    chosen = {f"world.{key}": name for key, name in variant.items() if key in variants and name != world.arguments[key]}
    if variant and not chosen:
        controller.opening = None  # the user has gone back to this one, before another was ready
        return

    def keep_settings(fresh: Session) -> None:
        by_hand = {name for event in world.events if event.by_hand for name, _ in event.edit.settings}
        settings = {name: getattr(world.settings, name) for name in vars(world.settings) if by_hand & {name, "law"}}
        if variant and fresh.world.settings.replace(settings) != fresh.world.settings:
            controller.configure(settings)

    _open_built_in(controller, session.name, {**session.overrides, **chosen}, session.view, keep_settings)


def close_scene(controller: Controller, name: str) -> None:
    """Close a world that is not on show. Its unsaved edits stay in the gallery."""
    library = controller.library
    others = library.sessions.keys() - {controller.session.name}
    if name not in others:
        raise unknown("world", name, others)
    library.autosaver.set_aside(library.sessions.pop(name))


def recover(controller: Controller, key: str) -> None:
    """Open an autosave, which is unsaved work again, or the kept copy of a save, which is not."""
    library = controller.library
    run = library.autosaver.find(key)
    name = library.fresh_name(f"{run.name}.hopf" if run.saved else f"{RECOVERED} {run.name}")

    def opened(session: Session) -> None:
        if not run.saved:
            library.autosaver.adopt(run, session)
        holds = run._replace(tick=session.world.tick).holds
        controller.command_queue.say(f"this is {run.name} as it was {holds}", trouble=False)

    open_session(controller, name, lambda: Session(name, open_world(run.path)), opened)


def start_law(controller: Controller, text: str, file_name: str | None = None) -> None:
    """Open an empty world under this law."""
    controller.law_editor.compile(
        text,
        functools.partial(empty_world, like=controller.world),
        lambda world: controller.enter(Session(controller.library.fresh_name(file_name or "law"), world)),
        typed=not file_name,
    )


def _open_built_in(
    controller: Controller,
    name: str,
    overrides: Mapping[str, Any],
    view: View | None = None,
    then: Callback | None = None,
) -> None:
    title = controller.library.built_in[name]
    open_session(controller, title, lambda: Session(name, open_world(name, overrides), overrides, view), then)
