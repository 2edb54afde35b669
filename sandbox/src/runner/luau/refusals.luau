--!strict
-- A command that the server refuses fails the test, unless the test expects that.

local base, Time = require("./base"), require("./time")
local fail, show, check_type = base.fail, base.show, base.check_type

local ANY_REASON = "*"

local Refusals = {}

--- By task, the reason that its innermost `catch` is waiting for.
local awaited: { [any]: string? } = {}
--- It is thrown from `refuse` to `catch`.
local caught = { reason = "" }

local function this_task(): any
	return Time.task() or "main"
end

--- Gives the reason for which a command in `body` was refused, or "ok".
local function catch(reason: string, body: (...any) -> ...any, ...: any): string
	local outer = awaited[this_task()]
	awaited[this_task()] = reason
	local has_returned, thrown = Time.pcall(body, ...)
	awaited[this_task()] = outer
	if not has_returned and thrown ~= caught then
		error(thrown, 0)
	end
	return if has_returned then "ok" else caught.reason
end

function Refusals.refuse(what: string, reason: string)
	local expected = awaited[this_task()]
	if expected == reason or expected == ANY_REASON then
		caught.reason = reason
		error(caught)
	end
	fail(`{what} was refused as {show(reason)}{if expected then `, not as {show(expected)}` else ""}`)
end

function Refusals.refused(reason: string, body: () -> ())
	check_type(reason, "string", "a reason")
	check_type(body, "function", "what is to be refused")
	if catch(reason, body) == "ok" then
		fail(`expected a refusal as {show(reason)}, but nothing was refused`)
	end
end

function Refusals.together(players: { any }, body: (player: any, index: number) -> ()): { string }
	check_type(players, "table", "a list of players")
	check_type(body, "function", "what the players are to do")
	local results = table.create(#players, "ok") :: { string }
	Time.in_parallel(#players, function(index)
		results[index] = catch(ANY_REASON, body, players[index], index)
	end)
	return results
end

return Refusals
