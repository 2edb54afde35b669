--!strict
-- The passing of time: waiting, doing several things at once, and setting the clock.

local base = require("./base")
local host, fail, check_type = base.host, base.fail, base.check_type

local PATIENCE_SECONDS = 15

local Time = {
	is_playing = false,
	--- The seconds that the test has waited. Setting the clock does not count.
	waited = 0,
}

--- For each thread within `in_parallel`, the call of `body` that it belongs to.
local tasks: { [thread]: thread } = setmetatable({}, { __mode = "k" }) :: any
local plain_pcall = pcall

--- Nil outside `in_parallel`.
function Time.task(): thread?
	return tasks[coroutine.running()]
end

function Time.check_playing()
	if not Time.is_playing then
		fail("this can be called only in a test")
	end
end

local function tick()
	if Time.task() then
		coroutine.yield()
	else
		Time.waited = host("tick")
	end
end

--- As `pcall`. Nothing can yield through the host's own, so a task could not wait within that.
function Time.pcall(body: (...any) -> ...any, ...: any): (boolean, ...any)
	local task = Time.task()
	if not task then
		return plain_pcall(body, ...)
	end
	local thread = coroutine.create(body)
	tasks[thread] = task
	local results = table.pack(coroutine.resume(thread, ...))
	while coroutine.status(thread) ~= "dead" do
		tick()
		results = table.pack(coroutine.resume(thread))
	end
	return table.unpack(results :: any, 1, results.n)
end

--- Nil if the time ran out.
function Time.await<T>(condition: () -> T?, seconds: number?): T?
	Time.check_playing()
	check_type(seconds or 0, "number", "a time")
	local deadline = Time.waited + (seconds or PATIENCE_SECONDS) - 1e-6
	local found = condition()
	while not found and Time.waited < deadline do
		tick()
		found = condition()
	end
	return found or nil
end

function Time.wait(seconds: number)
	check_type(seconds, "number", "a time")
	Time.await(function()
		return nil
	end, seconds)
end

function Time.wait_until<T>(condition: () -> T?, seconds: number?): T
	check_type(condition, "function", "a condition")
	return Time.await(condition, seconds) or fail(`it did not come true in {seconds or PATIENCE_SECONDS} s`)
end

--- Calls `body` with each index from 1 to `count`. A tick passes only once all the calls wait.
function Time.in_parallel(count: number, body: (index: number) -> ())
	local threads = {}
	for index = 1, count do
		threads[index] = coroutine.create(body)
		tasks[threads[index]] = threads[index]
	end
	Time.await(function()
		local are_done = true
		for index, thread in threads do
			if coroutine.status(thread) == "suspended" then
				local has_run, thrown = coroutine.resume(thread, index)
				if not has_run then
					error(thrown, 0)
				end
			end
			are_done = are_done and coroutine.status(thread) == "dead"
		end
		return are_done
	end, math.huge)
end

function Time.now(): number
	Time.check_playing()
	return host("now")
end

function Time.set_clock(time: number)
	Time.check_playing()
	check_type(time, "number", "a time")
	host("set_clock", { time = time })
	Time.await(function()
		return host("has_caught_up")
	end, math.huge)
end

function Time.skip(seconds: number)
	check_type(seconds, "number", "a time")
	Time.set_clock(Time.now() + seconds)
end

return Time
