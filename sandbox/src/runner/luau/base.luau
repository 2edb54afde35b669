--!strict
-- The way to the host, which is the test's cluster, and the checking and showing of values.

type Host = (call: string, arguments: any?) -> any

local host: Host = ...

--- Of a value in a message.
local SHOWN_DEPTH_MAX = 6

local function fail(message: string): never
	error(message, 0)
end

local function check_type(value: any, expected: string, what: string)
	if type(value) ~= expected then
		fail(`{what} must be a {expected}, not {type(value)}`)
	end
end

local function set_of(words: string): { [string]: boolean }
	local set = {}
	for _, word in string.split(words, " ") do
		set[word] = true
	end
	return set
end

local function show(value: any, depth: number?): string
	if type(value) == "string" then
		return string.format("%q", value)
	elseif type(value) ~= "table" or getmetatable(value) then
		return tostring(value)
	elseif depth == SHOWN_DEPTH_MAX then
		return "{...}"
	end
	local items: { string }, fields: { string } = {}, {}
	for key, item in value do
		local shown = show(item, (depth or 0) + 1)
		if key == #items + 1 then
			table.insert(items, shown)
		else
			table.insert(fields, `{tostring(key)} = {shown}`)
		end
	end
	table.sort(fields)
	table.move(fields, 1, #fields, #items + 1, items)
	return if #items == 0 then "{}" else `\{ {table.concat(items, ", ")} }`
end

local function is_same(a: any, b: any): boolean
	if type(a) ~= "table" or type(b) ~= "table" or getmetatable(a) or getmetatable(b) then
		return a == b
	end
	for key, item in a do
		if not is_same(item, b[key]) then
			return false
		end
	end
	for key in b do
		if a[key] == nil then
			return false
		end
	end
	return true
end

--- So that a misspelt field cannot make a test pass.
local function check_fields(value: any, known: { [string]: boolean }, what: string)
	check_type(value, "table", what)
	for key in value do
		if not known[key] then
			fail(`{what} has no {show(key)}`)
		end
	end
end

--- Gives the key, if the world has a thing of that sort with it.
local function know(sort: string, key: string): string
	host("know", { sort = sort, key = key })
	return key
end

local function equal(actual: any, expected: any)
	if not is_same(actual, expected) then
		fail(`expected {show(expected)}, but got {show(actual)}`)
	end
end

return {
	host = host,
	fail = fail,
	show = show,
	set_of = set_of,
	check_type = check_type,
	check_fields = check_fields,
	know = know,
	equal = equal,
}
