--!strict
-- Walking, and what a player does once it has walked up to something.

local base, Time, Refusals = require("./base"), require("./time"), require("./refusals")
local Players, Commands = require("./players"), require("./commands")
local host, fail, show, wait = base.host, base.fail, base.show, Time.wait
local Player, own_of, ask, aim, whereabouts = Players.Player, Players.own_of, Players.ask, Players.aim, Players.whereabouts
local status_of, body_of, state_of = Players.status_of, Players.body_of, Players.state_of
local send, settle, conclude = Commands.send, Commands.settle, Commands.conclude

type Own = Players.Own
--- In columns and rows. A cell is an area of one.
type Area = { left: number, top: number, right: number, bottom: number }

local DECIDING_SECONDS = 0.25
--- A walk has failed once the player has stood still this long.
local STUCK_SECONDS = 10
local PURSUIT_SECONDS = 300
local DOOR_RANGE = 2
local TOO_FAR = base.set_of("out_of_range no_line_of_sight")

local function distance(cell: Area, area: Area): number
	return math.max(area.left - cell.left, cell.left - area.right, area.top - cell.top, cell.top - area.bottom, 0)
end

local function is_in(cell: Area, parts: { Area }): boolean
	for _, part in parts do
		if distance(cell, part) == 0 then
			return true
		end
	end
	return false
end

local function head_for(own: Own, area: Area)
	local column, row = (area.left + area.right) // 2, (area.top + area.bottom) // 2
	local code = send(own, "walk_to", { column = column, row = row })
	if code ~= "ok" and code ~= "too_early" then
		Refusals.refuse(`{own.name}'s walk`, code)
	end
end

--- Calls `step` with the player's body until it returns "done". For an area, the player walks on
--- toward that; for nil, it waits where it is.
local function pursue(own: Own, what: string, step: (body: any) -> any)
	local deadline, moved_at = Time.waited + PURSUIT_SECONDS, Time.waited
	local cell: Area?, goal: Area? = nil, nil
	while Time.waited < deadline do
		local body = body_of(own)
		local next_goal = step(body)
		if next_goal == "done" then
			return
		elseif not body.is_alive then
			fail(`{own.name} died trying to {what}, {whereabouts(own)}`)
		elseif not next_goal or not cell or distance(cell, body.cell) > 0 then
			moved_at = Time.waited
		elseif Time.waited - moved_at > STUCK_SECONDS then
			fail(`{own.name} found no way to {what}, and stands {whereabouts(own)}`)
		end
		if next_goal and not (body.is_moving and goal and distance(goal, next_goal) == 0) then
			head_for(own, next_goal)
		end
		cell, goal = body.cell, next_goal
		wait(DECIDING_SECONDS)
	end
	fail(`{own.name} did not manage to {what} in {PURSUIT_SECONDS} s`)
end

local function cell_of(own: Own, entity: any): Area
	local state = state_of(entity)
	return if state.is_in_view then state.cell else fail(`{own.name} lost sight of {state.name}`)
end

--- Stops, if it is in range, and gives the command's result. Nil if it has to come nearer.
local function attempt(own: Own, body: any, area: Area, range: number, command: string, fields: any): string?
	if distance(body.cell, area) > range then
		return nil
	elseif body.is_moving then
		head_for(own, body.cell)
	end
	local code = send(own, command, table.clone(fields))
	return if TOO_FAR[code] then nil else code
end

--- Walks up to what `locate` gives, and gives the command's result.
local function approach(own: Own, what: string, locate: () -> Area, range: number, command: string, fields: any): string
	local code: string?, is_closing_in = nil, false
	pursue(own, what, function(body)
		-- In range but behind a wall, it walks all the way.
		if is_closing_in and body.is_moving then
			return nil
		end
		local area = locate()
		code = attempt(own, body, area, range, command, fields)
		is_closing_in = distance(body.cell, area) <= range
		return if code then "done" else area
	end)
	return code :: string
end

function Player.walk_to(self: any, goal: any)
	local own = own_of(self)
	local before, start = status_of(own), body_of(own)
	local entity = Players.is_entity(goal) and aim(self, goal)
	local spot = not entity and host("locate", { place = goal, space = before.space })
	if spot and spot.space ~= before.space then
		fail(`{own.name} is in {show(before.space)}, not {show(spot.space)}: walk to a portal first`)
	end
	local was_resting = false
	pursue(own, `walk to {show(goal)}`, function(body)
		if body.jumps ~= start.jumps or status_of(own).space ~= before.space then
			return "done"
		end
		local cell = if entity then cell_of(own, entity) else spot.cell
		local gap = distance(body.cell, cell)
		-- Another body may have the middle of an area.
		local is_there = gap == 0 or was_resting and spot and is_in(body.cell, spot.parts)
		was_resting = not body.is_moving
		if entity and gap <= 1 or spot and is_there and not spot.is_portal and not body.is_moving then
			return "done"
		end
		return cell
	end)
	settle()
end

function Player.interact(self: any, target: any)
	local own, entity = own_of(self), aim(self, target)
	local code = approach(own, `talk to {entity}`, function()
		return cell_of(own, entity)
	end, status_of(own).interact_range, "interact", { target = entity.id })
	conclude(own, `talk with {entity}`, code)
end

--- A text is a place only as "space/area". Any other is a kind.
local function is_place(target: any): boolean
	if type(target) == "string" then
		return string.find(target, "/", 1, true) ~= nil
	end
	return type(target) == "table" and not Players.is_entity(target)
end

function Player.cast(self: any, skill: string, target: any?)
	local own = own_of(self)
	local fields: any = { skill = skill }
	if is_place(target) then
		local space = status_of(own).space
		local spot = host("locate", { place = target, space = space, is_aim = true })
		if spot.space ~= space then
			fail(`{own.name} is in {show(space)}, and cannot aim at {show(spot.space)}`)
		end
		fields.column, fields.row = spot.cell.left, spot.cell.top
	elseif target then
		fields.target = aim(self, target).id
	end
	local code = send(own, "cast", fields)
	if code == "ok" then
		wait(ask(own, "skill", { skill = skill }).seconds)
	end
	conclude(own, `cast of {show(skill)}`, code)
end

function Player.fight(self: any, target: any, options: any?): any
	local own, foe = own_of(self), aim(self, target)
	local skill = ask(own, "skill", { skill = options and options.skill })
	local is_done: (() -> boolean)?, is_closing_in = options and options.done, false
	pursue(own, `kill {foe}`, function(body)
		if not foe.is_alive or is_done and is_done() then
			return "done"
		elseif not body.is_alive or is_closing_in and body.is_moving then
			return nil
		end
		local cell = cell_of(own, foe)
		local fields = { skill = skill.key, target = if skill.is_aimed then foe.id else nil }
		local code = attempt(own, body, cell, skill.range, "cast", fields)
		is_closing_in = not code and distance(body.cell, cell) <= skill.range
		if code == "ok" then
			wait(skill.seconds)
		elseif code and code ~= "too_early" and code ~= "not_enough_mana" and code ~= "dead" then
			-- It may have died of another hit, whose news is on its way.
			settle()
			if foe.is_alive then
				Refusals.refuse(`{own.name}'s attack on {foe}`, code)
			end
		end
		return if code then nil else cell
	end)
	settle()
	return foe
end

local function fetch(own: Own, item: any): string
	local cell = state_of(item).cell
	return approach(own, `pick up {item}`, function()
		return cell
	end, status_of(own).pick_up_range, "pick_up", { target = item.id })
end

function Player.pick_up(self: any, item: string)
	local own = own_of(self)
	conclude(own, `pick_up of {show(item)}`, fetch(own, Player.find(self, `item:{base.know("item", item)}`)))
end

function Player.loot(self: any)
	local own = own_of(self)
	for _, item in Players.near(own, "item:") do
		local code = fetch(own, item)
		if code ~= "reserved" and code ~= "no_target" then
			conclude(own, `pick_up of {item}`, code)
		end
	end
end

function Player.use_door(self: any, door: string, open: boolean)
	local own = own_of(self)
	local area = ask(own, "door", { door = door }).area
	conclude(own, `use of the door {show(door)}`, approach(own, `use the door {show(door)}`, function()
		return area
	end, DOOR_RANGE, "use_door", { door = door, open = open }))
end
