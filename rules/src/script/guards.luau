--!strict
-- Stands in for the functions of Luau's library that could take seconds in one step, or hand the
-- server a copy of far more than a script can hold.

local log: (line: string) -> () = ...

local MOVED_MAX = 100_000
--- A plain search compares up to this many bytes.
local COMPARED_MAX = 100_000_000
local PRINTED_VALUES_MAX, PRINTED_BYTES_MAX = 32, 1000

local move, sort, find, split = table.move, table.sort, string.find, string.split
local tables: any, strings: any, globals: any = table, string, _G

function tables.move(from: any, first: any, last: any, ...: any): any
	if not (last - first < MOVED_MAX) or math.abs(first) > 2 ^ 30 then
		error(`it can move at most {MOVED_MAX} values`, 2)
	end
	return move(from, first, last, ...)
end

--- Each comparison is then a step.
function tables.sort(list: any, less: ((any, any) -> boolean)?)
	sort(list, function(a: any, b: any): boolean
		return if less then less(a, b) else a < b
	end)
end

local function check_search(text: any, sought: any)
	if type(text) == "string" and type(sought) == "string" and #text * #sought > COMPARED_MAX then
		error("the text and what is sought in it are too long", 3)
	end
end

function strings.find(text: any, sought: any, ...: any): ...any
	check_search(text, sought)
	return find(text, sought, ...)
end

function strings.split(text: any, separator: any): { string }
	check_search(text, separator)
	return split(text, separator)
end

rawset(globals, "print", function(...: any)
	local words = {}
	for index = 1, math.min(select("#", ...), PRINTED_VALUES_MAX) do
		words[index] = string.sub(tostring((select(index, ...))), 1, PRINTED_BYTES_MAX)
	end
	log(table.concat(words, " "))
end)
