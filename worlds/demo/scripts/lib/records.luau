--!strict
-- Small helpers for modules that keep records.

local game = require("@tessera")

--- A run of a schedule has 15 ms. This many fit even in a debug build, and the rest wait for the next run.
local OVERDUE_MAX = 16

local records = {}

--- For a key. It is unique without a counter, on which all who write at once would conflict.
function records.new_id(): string
	return string.format("%d-%d", math.floor(game.now() * 1000), math.random(1e15))
end

--- Adds an entry to one of a transaction's lists, such as "move".
function records.append(transaction: any, part: string, entry: any)
	transaction[part] = transaction[part] or {}
	table.insert(transaction[part], entry)
end

--- A schedule's next batch of the records whose time in `sort` has come. Odd and even runs start from
--- opposite ends, so records whose transactions are always refused cannot block the rest.
function records.overdue(name: string, sort: string, run: number): game.Page
	return game.page(name, { sort = sort, max = game.now(), descending = run % 2 == 1, limit = OVERDUE_MAX })
end

return records
