--!strict
-- Players, and the entities that they see. The modules above this one add to `Player` what it can do.

local base, Time = require("./base"), require("./time")
local host, fail, show, know, set_of, await = base.host, base.fail, base.show, base.know, base.set_of, Time.await

export type News = { event: string?, fields: any, text: string? }

--- What a test does not see of a player or of an entity.
export type Own = { name: string, connection: number, is_online: boolean, news: { News }, dialogue: any, panel: any }
type Sighting = { connection: number, id: string, space: string }

local ENTITY_FIELDS = set_of("kind name is_in_view is_alive health health_max level x y")
local PLAYER_FIELDS = set_of("kind is_alive health health_max level x y mana attack defence experience")
local STATUS_FIELDS = set_of("id character space instance party bag channels")

local owns: { [any]: Own } = {}
local sightings: { [any]: Sighting } = setmetatable({}, { __mode = "k" }) :: any
local Player: any, Entity = {}, {}
--- By name, the fields of a player that other modules give it.
local getters: { [string]: (Own) -> any } = {}

local function own_of(player: any): Own
	return owns[player] or fail("this needs a player, as in `ada:say(...)` with its colon")
end

local function ask(own: Own | Sighting, call: string, arguments: any?): any
	local all = arguments or {}
	all.connection = own.connection
	return host(call, all)
end

local function status_of(own: Own): any
	return ask(own, "status")
end

local function body_of(own: Own): any
	return ask(own, "entity", { id = status_of(own).id })
end

local function state_of(thing: any): any
	local sighting = sightings[thing]
	return if sighting then ask(sighting, "entity", { id = sighting.id }) else body_of(own_of(thing))
end

function Entity.get(self: any, name: string): any
	return state_of(self).properties[name]
end

function Entity.has_buff(self: any, buff: string): boolean
	return state_of(self).buffs[know("buff", buff)] == true
end

function Entity.items(self: any): { any }
	return state_of(self).items
end

Player.get, Player.has_buff = Entity.get, Entity.has_buff

local entity_type = {
	__index = function(self: any, key: string): any
		if key == "id" or key == "space" then
			return (sightings[self] :: any)[key]
		elseif ENTITY_FIELDS[key] then
			return state_of(self)[key]
		end
		return (Entity :: any)[key] or fail(`an entity has no {show(key)}`)
	end,
	__eq = function(a: any, b: any): boolean
		return a.id == b.id
	end,
	__tostring = function(self: any): string
		return self.name
	end,
}

local player_type = {
	__index = function(self: any, key: string): any
		if key == "name" then
			return owns[self].name
		elseif STATUS_FIELDS[key] then
			return status_of(owns[self])[key]
		elseif PLAYER_FIELDS[key] then
			return body_of(owns[self])[key]
		elseif getters[key] then
			return getters[key](owns[self])
		end
		return Player[key] or fail(`a player has no {show(key)}`)
	end,
	__tostring = entity_type.__tostring,
}

local function sight(own: Own, id: string): any
	local entity = table.freeze(setmetatable({}, entity_type))
	sightings[entity] = { connection = own.connection, id = id, space = status_of(own).space }
	return entity
end

local function near(own: Own, kind: string): { any }
	local found = {}
	for index, id in ask(own, "near", { kind = kind }) do
		found[index] = sight(own, id)
	end
	return found
end

function Player.near(self: any, kind: string): { any }
	return near(own_of(self), know("kind", kind))
end

function Player.count(self: any, item: string): number
	return status_of(own_of(self)).bag[know("item", item)] or 0
end

function Player.is_door_open(self: any, door: string): boolean
	return ask(own_of(self), "door", { door = door }).is_open
end

local function whereabouts(own: Own): string
	local body = body_of(own)
	return `at x {body.x}, y {body.y} of {show(status_of(own).space)}`
end

function Player.find(self: any, kind: string, seconds: number?): any
	local own = own_of(self)
	return await(function()
		return Player.near(self, kind)[1]
	end, seconds) or fail(`{own.name} sees no {show(kind)}, {whereabouts(own)}`)
end

local function is_entity(value: any): boolean
	return (owns[value] or sightings[value]) ~= nil
end

--- As that player sees it.
local function aim(player: any, target: any): any
	if type(target) == "string" then
		return Player.find(player, target)
	elseif not is_entity(target) then
		fail("a target must be an entity, a player or the key of a kind")
	end
	local own, id = own_of(player), target.id
	local is_seen = await(function()
		return (ask(own, "entity", { id = id }) or {}).is_in_view
	end)
	return if is_seen then sight(own, id) else fail(`{own.name} does not see {target}, {whereabouts(own)}`)
end

--- It has yet to log in.
local function new(name: string): any
	local player = table.freeze(setmetatable({}, player_type))
	owns[player] = { name = name, connection = 0, is_online = false, news = {} }
	return player
end

return {
	Player = Player,
	getters = getters,
	new = new,
	own_of = own_of,
	ask = ask,
	status_of = status_of,
	body_of = body_of,
	state_of = state_of,
	whereabouts = whereabouts,
	near = near,
	is_entity = is_entity,
	aim = aim,
}
