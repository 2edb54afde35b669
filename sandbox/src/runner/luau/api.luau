--!strict
-- The module "@tessera/test", and the loading of test files. Its types and their comments are in
-- test.luau.

local base, Time, Refusals = require("./base"), require("./time"), require("./refusals")
local Sessions, Store = require("./sessions"), require("./store")
local host, fail, show, check_type = base.host, base.fail, base.show, base.check_type

local _, load: (path: string) -> (() -> any)? = ...

local names: { string }, bodies: { [string]: () -> () } = {}, {}
--- The files that are loading, the innermost last.
local loading: { string } = {}

local function test(name: string, body: () -> ())
	check_type(name, "string", "a test's name")
	check_type(body, "function", "a test")
	if #loading == 0 then
		fail("a test can be declared only as its file loads")
	elseif #loading > 1 then
		-- It is run with its own file.
		return
	elseif bodies[name] then
		fail(`this file has another test named {show(name)}`)
	end
	table.insert(names, name)
	bodies[name] = body
end

local t = table.freeze({
	test = test,
	player = Sessions.player,
	equal = base.equal,
	refused = Refusals.refused,
	together = Refusals.together,
	wait = Time.wait,
	wait_until = Time.wait_until,
	now = Time.now,
	set_clock = Time.set_clock,
	skip = Time.skip,
	call = Store.call,
	record = Store.record,
	records = Store.records,
	page = Store.page,
	container = Store.container,
	put = Store.put,
})

local modules: { [string]: { value: any } } = {}

local function run(path: string): any
	if table.find(loading, path) then
		fail(`{path} requires itself, by way of this file`)
	elseif not modules[path] then
		local chunk = load(path) or fail(`there is no file {path} among the tests`)
		table.insert(loading, path)
		modules[path] = { value = chunk() }
		table.remove(loading)
	end
	return modules[path].value
end

local globals = _G :: any

function globals.require(name: string): any
	check_type(name, "string", "a module's name")
	if name == "@tessera/test" then
		return t
	elseif not string.match(name, "^%.%.?/") then
		fail(`{show(name)} is not "@tessera/test", and starts with neither ./ nor ../`)
	elseif #loading == 0 then
		fail("another file can be required only as a file loads")
	end
	local parts: { string } = {}
	for _, part in string.split(`{loading[#loading]}/../{name}`, "/") do
		if part == ".." and #parts > 0 and parts[#parts] ~= ".." then
			table.remove(parts)
		elseif part ~= "." then
			table.insert(parts, part)
		end
	end
	return run(`{table.concat(parts, "/")}.luau`)
end

function globals.print(...: any)
	local words = {}
	for index = 1, select("#", ...) do
		local value = select(index, ...)
		words[index] = if type(value) == "string" then value else show(value)
	end
	host("print", { text = table.concat(words, " ") })
end

globals.pcall = Time.pcall
-- These would reach past the limits of a test, or into the API.
globals.loadstring, globals.getfenv, globals.setfenv = nil, nil, nil
math.randomseed(1)

return {
	list = function(path: string): { string }
		run(path)
		return names
	end,
	play = function(path: string, name: string)
		run(path)
		Time.is_playing = true
		bodies[name]()
		-- A script that the last command set off may yet fail.
		t.wait(0.5)
	end,
}
