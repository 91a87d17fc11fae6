"""Registers plugins with pluggy, and attributes an error in a hook to the plugin that made it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import pluggy

from udl_grader.discovery import GROUP
from udl_grader.errors import GraderError, UsageError, suggest_closest
from udl_grader.log import log_exception
from udl_grader.model.exercise import Worksheet
from udl_grader.registry import hookspecs
from udl_grader.registry.loading import Plugin, format_exception
from udl_grader.registry.validation import validate_hook_result

HOOKS = [name for name in vars(hookspecs) if name.startswith("udl_")]
_HOOKS_THAT_MAY_REFUSE = ("udl_roster", "udl_gradebook", "udl_cluster")
"""These report bad input by raising `UsageError` or `GraderError`, which ends the command."""


class PluginError(NamedTuple):
    """An error in a plugin."""

    plugin: str
    hook: str
    """The hook that failed. Empty if the plugin cannot be used at all."""
    message: str

    def __str__(self) -> str:
        """Return the sentence that reports the error."""
        if self.hook:
            return f"The plugin {self.plugin} failed in {self.hook}: {self.message}"
        return f"The plugin {self.plugin} is broken: {self.message} The answer is not at fault."


class PluginManager:
    """The loaded plugins. A hook that raises, or returns the wrong type, counts as returning None.

    The error is added to `errors`, so one faulty plugin does not stop the others.
    """

    def __init__(self, plugins: Iterable[Plugin]) -> None:
        """Register `plugins`. A repeated name gets a `+` appended."""
        self._manager = pluggy.PluginManager(GROUP)
        self._manager.add_hookspecs(hookspecs)
        self.plugins_by_name: dict[str, Plugin] = {}
        self.errors: list[PluginError] = []
        for plugin in plugins:
            name = plugin.name
            while name in self.plugins_by_name:
                name += "+"
            self.plugins_by_name[name] = plugin._replace(name=name)
            if message := plugin.import_error or self._register(self.plugins_by_name[name]):
                self.errors.append(PluginError(name, "", message))
        for hook in HOOKS:
            for implementation in getattr(self._manager.hook, hook).get_hookimpls():
                if not (implementation.wrapper or implementation.hookwrapper):
                    implementation.function = partial(
                        self._call_checked,
                        implementation.plugin_name,
                        hook,
                        implementation.function,
                    )

    def get_first_result(self, hook: str, **arguments: Any) -> Any:
        """Return the first result of a `firstresult` hook, or None."""
        return self._call_hook(getattr(self._manager.hook, hook), arguments)

    def get_all_results(self, hook: str, **arguments: Any) -> list[Any]:
        """Return the result of each plugin: the last loaded first, unless it says `trylast`."""
        return self._call_hook(getattr(self._manager.hook, hook), arguments) or []

    def ask_each(self, hook: str, **arguments: Any) -> Iterator[Any]:
        """Yield each plugin's result for a `firstresult` hook, in the order that `first` uses."""
        implementations = getattr(self._manager.hook, hook).get_hookimpls()
        for implementation in reversed(implementations):
            others = [other.plugin for other in implementations if other is not implementation]
            result = self._call_hook(self._manager.subset_hook_caller(hook, others), arguments)
            if result is not None:
                yield result

    def collect_items(self, hook: str, **arguments: Any) -> list[Any]:
        """Return the items of all plugins' results, in one list."""
        return [item for result in self.get_all_results(hook, **arguments) for item in result]

    def get_worksheets(self, name: str, selection_term: str) -> list[Worksheet]:
        """Return the worksheets of the plugin `name`, at least those that `selection_term` names.

        They come from its hook or, if it has none that works, from the top level of its module.
        """
        module, hook = self.plugins_by_name[name].module, self._manager.hook.udl_worksheets
        if any(implementation.plugin_name == name for implementation in hook.get_hookimpls()):
            others = [
                plugin.module
                for plugin in self.plugins_by_name.values()
                if plugin.module is not module
            ]
            caller = self._manager.subset_hook_caller(hook.name, others)
            results = self._call_hook(caller, {"wanted": selection_term}) or []
            if not self.get_fatal_error(name):
                return [worksheet for result in results for worksheet in result]
        values = getattr(module, "__dict__", {}).values()
        return list(dict.fromkeys(value for value in values if isinstance(value, Worksheet)))

    def get_fatal_error(self, name: str) -> PluginError | None:
        """Return the error that keeps the exercises of the plugin `name` from being graded."""
        return next((e for e in self.errors if e.plugin == name and not e.hook), None)

    def take_hook_errors(self) -> list[PluginError]:
        """Return the errors of hooks since the last call, and remove them from `errors`."""
        taken = [error for error in self.errors if error.hook]
        self.errors = [error for error in self.errors if not error.hook]
        return taken

    def _call_hook(self, caller: pluggy.HookCaller, arguments: Mapping[str, Any]) -> Any:
        """Call a hook. Wrappers run inside pluggy, so their errors and results are checked here."""
        wrappers = [i.plugin_name for i in caller.get_hookimpls() if i.wrapper or i.hookwrapper]
        if not wrappers:
            return caller(**arguments)
        assert caller.spec
        is_list = not caller.spec.opts["firstresult"]
        call = partial(caller, **arguments)
        return self._call_checked(wrappers[-1], caller.name, call, is_list=is_list)

    def _call_checked(
        self,
        plugin: str,
        hook: str,
        function: Callable[..., Any],
        *args: Any,
        is_list: bool = False,
    ) -> Any:
        """Return the validated result of `function(*args)`, or record the error and return None."""
        try:
            result = function(*args)
            if is_list:
                return [validate_hook_result(hook, item) for item in result if item is not None]
            return None if result is None else validate_hook_result(hook, result)
        except (Exception, SystemExit) as error:
            if isinstance(error, UsageError | GraderError) and hook in _HOOKS_THAT_MAY_REFUSE:
                raise
            log_exception(f"The plugin {plugin} failed in {hook}.")
            failure = PluginError(plugin, hook, format_exception(error))
            if hook == "udl_worksheets":  # its exercises may be missing, so no grade is complete
                failure = PluginError(plugin, "", f"{hook} raised {failure.message}")
            if failure not in self.errors:
                self.errors.append(failure)
            return None

    def _register(self, plugin: Plugin) -> str:
        """Register `plugin`, and return what is wrong with its hooks, or an empty string."""
        for name in dir(plugin.module):
            options = self._manager.parse_hookimpl_opts(plugin.module, name)
            hook = (options and options.get("specname")) or name
            has_hook_name = name.startswith("udl_") and callable(getattr(plugin.module, name))
            is_optional = options and options["optionalhook"]
            if (options or has_hook_name) and hook not in HOOKS and not is_optional:
                return f"there is no hook {hook}.{suggest_closest(hook, HOOKS, 0.6)}"
            if has_hook_name and not options:
                return f"{name} lacks @hookimpl."
        try:
            self._manager.register(plugin.module, plugin.name)
        except (pluggy.PluginValidationError, ValueError) as error:
            self._manager.unregister(name=plugin.name)
            return " ".join(str(error).split())
        return ""
