--!strict
-- The types of `require("@tessera")`, for editors. The server has the module itself built in.
--
-- A hook runs for one entity: its first argument. It reads the world as it was when the hook began,
-- and what it does takes effect when it returns, or not at all if it fails. Times are in seconds.

--- What can be stored or sent: a boolean, a finite number, text, an entity (as its `id`), or a list
--- or a table with text keys of such values.
export type Value = any

-- Text that must name something in the world. `tessera check` goes by these types.
type ItemKey = string
type SkillKey = string
type BuffKey = string
--- One of a buff's `tags`, "harmful" or "helpful".
type BuffTag = string
type StatKey = string
type FactionKey = string
--- A class, a monster, an NPC, a prop, or "player".
type KindKey = string
--- A monster, an NPC or a prop.
type SpawnKey = string
type SpaceKey = string
--- "space" or "space/area".
type AreaKey = string
type DoorKey = string
--- These are declared by `game.table`, `on_timer`, `on_done` and `on_message`.
type TableName = string
type TimerName = string
type DoneName = string
type MessageName = string

--- An area, as "space/area", or a position in the map's coordinates. The space defaults to the own.
export type Place = AreaKey | { space: SpaceKey?, x: number, y: number }

--- Counts by item key. Money is "gold".
export type Goods = { [ItemKey]: number }

--- Amounts by stat: "health", "mana", "attack", "defence", "speed", or one of `stats.toml`.
export type Bonus = { [StatKey]: number }

--- A data file's name without its ending, or the spaces of `world.toml`.
export type DataTable =
	"buffs"
	| "classes"
	| "doors"
	| "factions"
	| "items"
	| "loot"
	| "monsters"
	| "npcs"
	| "portals"
	| "props"
	| "skills"
	| "spaces"
	| "spawners"
	| "stats"
	| "world"

--- These four are copies of entries of the data files. A bonus or `stats` lacks the stats that are 0.
export type ItemEntry = {
	key: string,
	name: string,
	description: string?,
	data: Value,
	stack: number,
	slot: string?,
	bonus: Bonus,
	heal: number,
	mana: number,
	buff: string?,
	usable: boolean,
}

export type KindEntry = {
	key: string,
	name: string,
	description: string?,
	data: Value,
	type: "class" | "monster" | "npc" | "prop",
	level: number,
	--- An NPC or a prop has none.
	faction: string?,
	stats: Bonus,
	per_level: Bonus,
	skills: { string },
	experience: number,
}

export type SkillEntry = {
	key: string,
	name: string,
	description: string?,
	data: Value,
	shape: "strike" | "arrow" | "area" | "cone" | "line" | "self" | "dash",
	--- "friends" also for the shapes "self" and "dash".
	targets: "foes" | "friends",
	range: number,
	radius: number,
	damage: number,
	heal: number,
	mana: number,
	buff: string?,
	cast_seconds: number,
	cooldown_seconds: number,
}

export type BuffEntry = {
	key: string,
	name: string,
	description: string?,
	data: Value,
	seconds: number,
	bonus: Bonus,
	speed_percent: number,
	damage: number,
	heal: number,
	stacks: number,
	prevents: { "move" | "cast" | "use" },
	tags: { string },
	harmful: boolean,
}

--- Items of one kind in a bag or a container.
export type Stack = {
	--- It stays the same for the life of an item that does not stack.
	id: string,
	item: string,
	count: number,
	--- Only an item that does not stack has `data`, anything in `bonus`, or is `bound`.
	data: Value,
	bonus: Bonus,
	bound: boolean,
	--- The slot in which it is worn.
	worn: string?,
}

--- Goods to be made. `count` is 1 by default.
export type NewItem = { item: ItemKey, count: number?, data: Value, bonus: Bonus?, bound: boolean? }

--- A named holder of items and gold.
export type Container = {
	name: string,
	--- A character's id, or nil for the world.
	owner: string?,
	--- How many stacks it can hold.
	size: number,
	gold: number,
	--- Oldest first.
	items: { Stack },
}

--- Which goods: a `stack` (all of it, unless `count` is given), `count` of an `item`, an amount of
--- `gold`, or `all` that a container holds. `from` names a container, and is the bag if left out.
export type Selection = {
	from: string?,
	stack: string?,
	item: ItemKey?,
	count: number?,
	gold: number?,
	all: boolean?,
}

--- A record with an `owner` (a character's id) is exported and deleted with that character.
export type Record = { table: TableName, key: string, value: Value, owner: string? }

--- Why a transaction or a swap was refused.
export type Reason = "not_owned" | "inventory_full" | "already_done" | "changed" | "claimed" | string

--- What every transaction can have. The goods change in the order of these fields. Each record that
--- the hook has read must be unchanged, or the transaction is refused as "changed".
export type WorldTransaction = {
	--- What support sees in the ledger, such as "forge".
	reason: string?,
	--- Makes each container, or sets its size if it exists. `owner` is a character's id, or nil for
	--- the world, and never changes.
	open: { { name: string, size: number, owner: string? } }?,
	--- `to` names a container, and is the bag if left out.
	move: { Selection & { to: string? } }?,
	destroy: { Selection }?,
	create: { NewItem & { to: string? } }?,
	--- Removes these containers, which must be empty by then.
	close: { string }?,
	put: { Record }?,
	--- Adds to a number in a record's value, and never conflicts. A record that does not exist
	--- starts as `initial`, or as an empty table.
	add: { { table: TableName, key: string, field: string, amount: number, initial: Value, owner: string? } }?,
	remove: { { table: TableName, key: string } }?,
	--- For the `on_message` hook of that name. Character `to` gets it once: now, or at its next log-in.
	post: { { to: string, name: MessageName, data: Value } }?,
	--- World variables, each of which must still have the value `from`.
	swap: { [string]: { from: Value, to: Value } }?,
	--- The name of the `on_done` hook that is to hear how it went, and what to pass to that. A
	--- schedule or an operator's call has neither.
	done: DoneName?,
	data: Value,
}

--- A player's. `take` and `update` come before the other goods, and `give` after them.
export type Transaction = WorldTransaction & {
	--- Of an item, plain ones go first.
	take: Goods?,
	give: Goods?,
	--- Changes an item in the bag, or one that is worn, if it is still as the hook saw it. `data` and
	--- `bonus` replace the item's, and what is left out stays. Nothing frees a bound item.
	update: { { stack: string, data: Value, bonus: Bonus?, bound: boolean? } }?,
	--- Variables to set; `false` is a value like any other. It is refused as "changed" if one of
	--- them changes while the transaction waits its turn.
	set: { [string]: Value }?,
	--- Variables to remove, with the same check.
	unset: { string }?,
	experience: number?,
	--- A prop or a monster, which is removed if the transaction commits. Of all transactions that
	--- claim it, only one succeeds. The others are refused as "claimed".
	claim: Entity?,
	--- Skills, as for `learn` and `forget`.
	learn: { SkillKey }?,
	forget: { SkillKey }?,
	--- By name, as for `set_bonus`. An empty one is removed.
	bonuses: { [string]: Bonus }?,
	--- Of a character's transactions with this key, only one ever succeeds.
	once: string?,
}

export type Table = {
	--- By name, the fields of a record's value to sort by, such as `{ cheapest = { "item", "price" } }`.
	--- A record that lacks one of a sort's fields is not in that sort. Ties go by key.
	sorts: { [string]: { string } }?,
}

export type PageQuery = {
	--- The name of a sort. By default the order is that of the keys.
	sort: string?,
	--- What the sort's first fields must be.
	equal: { Value }?,
	--- These three concern the next field, or the key if no field is left. The bounds are inclusive.
	prefix: string?,
	min: Value,
	max: Value,
	descending: boolean?,
	--- The `next` of the page before. It is safe to take it from a client.
	after: string?,
	--- By default 20, and at most 100.
	limit: number?,
}

export type Page = {
	records: { { key: string, value: Value } },
	--- Nil on the last page.
	next: string?,
}

--- A character, whether or not it is in the world.
export type Character = {
	id: string,
	name: string,
	--- The key of its class.
	kind: string,
	level: number,
	is_online: boolean,
	--- Support has muted it. Check this before you pass its words to other players.
	is_muted: boolean,
}

export type SpawnOptions = {
	--- It comes to the nearest free cell. By default that is beside the entity that spawns it.
	at: Place?,
	--- It vanishes after this long.
	seconds: number?,
	--- It is this player's or monster's pet: it follows its owner, and fights on its side.
	owner: Entity?,
	faction: FactionKey?,
	--- Its first variables.
	set: { [string]: Value }?,
	--- It fights this one from the start.
	engage: Entity?,
}

export type LootOptions = {
	--- In the entity's own space. By default, where it stands.
	at: Place?,
	--- By default the world's `ground_item_seconds`.
	seconds: number?,
	--- For `loot_reserved_seconds`, only this player and its party may take it.
	reserved_for: Entity?,
}

--- Items on the ground.
export type Heap = { id: string, item: string, count: number, data: Value, bonus: Bonus, bound: boolean, x: number, y: number }

--- A player, a monster, an NPC or a prop within view, and not hidden from the hook's own entity.
--- Entities can be compared, and used as table keys.
export type Entity = {
	--- For `game.entity`, and for clients. It lasts until a respawn or a log-out.
	read id: string,
	--- The key of its class, monster, NPC or prop.
	read kind: string,
	read name: string,
	--- A player's lasting id.
	read character: string?,
	--- The id of a player's party.
	read party: string?,
	read is_player: boolean,
	read is_monster: boolean,
	read is_npc: boolean,
	read is_prop: boolean,
	read is_alive: boolean,
	read is_hidden: boolean,
	--- Nil for an NPC.
	read faction: string?,
	--- Of a pet.
	read owner: Entity?,
	read is_moving: boolean,
	read health: number,
	read health_max: number,
	read level: number,
	read space: string,
	read x: number,
	read y: number,
	read target: Entity?,

	-- Only the hook's own entity has these.
	read mana: number,
	read mana_max: number,
	read attack: number,
	read defence: number,
	read experience: number,
	read is_fighting: boolean,

	--- A variable, as a copy. Of another entity, only public properties can be read.
	get: (self: Entity, name: string) -> Value,
	--- How many of an item, or how much "gold", the own player has and is not wearing.
	count: (self: Entity, item: ItemKey) -> number,
	--- What the own player has, worn or not, oldest first. Of another player, what it wears.
	items: (self: Entity) -> { Stack },
	has_buff: (self: Entity, buff: BuffKey) -> boolean,
	--- 0 if it does not have the buff.
	stacks: (self: Entity, buff: BuffKey) -> number,
	--- A stat of the own entity, with all bonuses. "health" and "mana" are its maximums.
	stat: (self: Entity, stat: StatKey) -> number,
	--- A bonus of the own entity that `set_bonus` has set, or an empty one.
	bonus: (self: Entity, name: string) -> Bonus,
	--- The own entity's skills, in order.
	skills: (self: Entity) -> { string },
	knows: (self: Entity, skill: SkillKey) -> boolean,
	--- The own entity's living pets, the oldest first.
	pets: (self: Entity, kind: KindKey?) -> { Entity },
	--- Whether its skills for foes, or those for friends, would work on the other here and now.
	may_harm: (self: Entity, other: Entity) -> boolean,
	may_help: (self: Entity, other: Entity) -> boolean,
	--- The heaps around the own entity, the nearest first.
	loot_near: (self: Entity, range: number) -> { Heap },
	--- In cells, on the longer axis, as all ranges are.
	distance: (self: Entity, other: Entity) -> number,
	can_see: (self: Entity, other: Entity) -> boolean,
	--- "space" or "space/area".
	is_in: (self: Entity, area: AreaKey) -> boolean,
	--- The living creatures around it, the nearest first. `kind` is a key, or "player".
	near: (self: Entity, range: number, kind: KindKey?) -> { Entity },
	--- Whether the own entity could use the skill now.
	can_cast: (self: Entity, skill: SkillKey, target: (Entity | Place)?) -> boolean,

	-- These work on any entity in view.

	--- Sets a variable, or with nil removes it. The same call reads the own entity's back at once.
	set: (self: Entity, name: string, value: Value) -> (),
	--- Starts a timer, in place of any of that name. It stands still while a player is away.
	start_timer: (self: Entity, name: TimerName, seconds: number, data: Value) -> (),
	cancel_timer: (self: Entity, name: TimerName) -> (),
	--- It runs `on_death`, but not `on_hurt`. `cause` is for clients. An NPC cannot be hurt.
	hurt: (self: Entity, health: number, cause: string?) -> (),
	heal: (self: Entity, health: number, cause: string?) -> (),
	--- A harmful one that is put on another does not cross the edge of a safe area.
	add_buff: (self: Entity, buff: BuffKey) -> (),
	remove_buff: (self: Entity, buff: BuffKey) -> (),
	--- Ends its buffs with that tag, or with "harmful" or "helpful" all that are so.
	dispel: (self: Entity, tag: BuffTag) -> (),
	--- Adds to its stats, in place of any bonus of that name. Nil removes it. It outlasts death.
	set_bonus: (self: Entity, name: string, bonus: Bonus?) -> (),
	--- Nil puts it back in the faction of its kind. A pet is always in its owner's.
	set_faction: (self: Entity, faction: FactionKey?) -> (),
	--- It stays hidden until it harms somebody, drops an item or dies. `reveal` also ends the buffs
	--- that hide it.
	hide: (self: Entity) -> (),
	reveal: (self: Entity) -> (),
	--- Makes a monster, an NPC or a prop.
	spawn: (self: Entity, kind: SpawnKey, options: SpawnOptions?) -> (),
	--- Makes goods, and puts them on the ground.
	spawn_loot: (self: Entity, loot: { NewItem }, options: LootOptions?) -> (),
	--- Destroys a heap in view, by its `id`, unless somebody picks it up first.
	remove_loot: (self: Entity, id: string) -> (),
	--- To the nearest free cell. Only a player can change space.
	teleport: (self: Entity, place: Place) -> (),
	walk_to: (self: Entity, place: Place) -> (),
	stop: (self: Entity) -> (),
	--- Any skill of the world, if its cooldown, mana and range allow. An aimed one needs `target`.
	cast: (self: Entity, skill: SkillKey, target: (Entity | Place)?) -> (),
	--- In near chat.
	say: (self: Entity, text: string) -> (),
	--- An event for all who see the entity.
	show: (self: Entity, event: string, fields: { [string]: Value }?) -> (),

	-- For players.

	--- A notice in its chat.
	tell: (self: Entity, text: string) -> (),
	--- An event for its client alone.
	send: (self: Entity, event: string, fields: { [string]: Value }?) -> (),
	give_experience: (self: Entity, experience: number) -> (),
	learn: (self: Entity, skill: SkillKey) -> (),
	--- It also works for a skill of the player's class.
	forget: (self: Entity, skill: SkillKey) -> (),
	--- All or nothing, a moment later, and safe from any crash. Once per call and player.
	transact: (self: Entity, transaction: Transaction) -> (),
	--- Joins a channel, until the player leaves the world. With a `label`, the player can chat in it.
	--- Every member of a party is in the channel "party/" .. player.party.
	join: (self: Entity, channel: string, label: string?) -> (),
	leave: (self: Entity, channel: string) -> (),
	--- Keeps all chat of the characters with these names from the player, in place of any earlier
	--- list, until the player leaves the world.
	ignore: (self: Entity, names: { string }) -> (),

	-- For monsters, NPCs and props.

	--- Takes it out of the world, with no death and no loot. A spawner replaces it as usual.
	remove: (self: Entity) -> (),
	--- Starts a fight with one that it may harm, or adds that one to its foes. An NPC never fights.
	engage: (self: Entity, foe: Entity) -> (),
	--- Walks up to where another is now. To follow it, call this in `on_think`.
	chase: (self: Entity, other: Entity) -> (),
	--- Gives up its fight, walks home and recovers.
	go_home: (self: Entity) -> (),
}

export type Hit = {
	--- Nil if it is gone, or out of view.
	source: Entity?,
	--- The key of the skill or the buff.
	cause: string,
	damage: number,
}

export type Blow = Hit & {
	--- The skill's own damage, and the stats that the built-in formula adds and takes off.
	base: number,
	attack: number,
	defence: number,
	--- Every stat of the attacker, as it was when the skill was released.
	stats: Bonus,
}

export type Healing = {
	source: Entity?,
	--- The key of the skill.
	cause: string,
	heal: number,
	--- Every stat of the healer.
	stats: Bonus,
}

--- Where a skill has gone.
export type Aim = { target: Entity?, x: number, y: number }

--- What a player is about to do. Each kind of action has its own fields.
export type Action = {
	--- "cast". `x` and `y` say where it goes.
	skill: string,
	target: Entity?,
	--- "move" has `x` and `y` or, for a held key, `direction` in degrees.
	x: number,
	y: number,
	direction: number?,
	--- "equip", "unequip", "drop" and "pick_up". `id` is the stack's or the heap's. Gold has none.
	item: string,
	count: number,
	id: string?,
	data: Value,
	bonus: Bonus,
	bound: boolean,
	--- "trade", when the player makes an offer or accepts one. The goods are those of that offer.
	partner: Entity?,
	is_accepting: boolean,
	items: { Stack },
	gold: number,
	--- "invite": whom, in small letters.
	name: string,
	--- "door".
	door: string,
	open: boolean,
	--- "chat". `to` is a whisper's recipient, or the label of a named channel.
	channel: "near" | "whisper" | "world" | "party" | "named",
	text: string,
	to: string?,
}

export type ActionKind =
	"cast"
	| "move"
	| "equip"
	| "unequip"
	| "drop"
	| "pick_up"
	| "trade"
	| "invite"
	| "door"
	| "respawn"
	| "chat"

export type FieldKind = "flag" | "integer" | "number" | "text" | "entity"

--- `min` and `max` bound a number, or the bytes of a text (by default 256). An entity must be in view.
export type Field = FieldKind | { kind: FieldKind, min: number?, max: number?, optional: boolean? }

export type Request = {
	fields: { [string]: Field }?,
	--- For each player. By default 5.
	per_second: number?,
}

export type Game = {
	-- These are called as the scripts load. Where a hook takes a key from the world's data, "*" is any.

	--- Clients get the variable of this name: all who see the entity, or only its own player.
	property: (name: string, audience: "public" | "owner") -> (),
	--- Declares a table of records.
	table: (name: string, table: Table?) -> (),

	--- A player has come into the world, or is about to leave it.
	on_enter: (hook: (player: Entity) -> ()) -> (),
	on_leave: (hook: (player: Entity) -> ()) -> (),
	--- For each player in the world, once a reload has brought these scripts.
	on_reload: (hook: (player: Entity) -> ()) -> (),
	--- A dead player has come back, as a new entity.
	on_respawn: (hook: (player: Entity) -> ()) -> (),
	--- Once for each level that a player gains.
	on_level: (hook: (player: Entity, level: number) -> ()) -> (),
	--- After an item has been put on, or taken off.
	on_equip: (item: string, hook: (player: Entity, stack: Stack) -> ()) -> (),
	on_unequip: (item: string, hook: (player: Entity, stack: Stack) -> ()) -> (),
	--- Runs when the built-in rules would allow a player's command. Returning false refuses it.
	before: (action: ActionKind, hook: (player: Entity, action: Action) -> ...boolean?) -> (),
	--- A chat line that starts with "/" and this name. `text` is the rest of the line. To a player
	--- whom `allow` does not pass, the command does not exist. Returning false refuses it.
	on_command: (
		name: string,
		allow: "everyone" | (player: Entity) -> boolean,
		hook: (player: Entity, text: string) -> ...boolean?
	) -> (),
	--- "space" or "space/area".
	on_area: (area: string, hook: (player: Entity) -> ()) -> (),
	on_area_left: (area: string, hook: (player: Entity) -> ()) -> (),
	--- Returning false refuses it, here and in `on_use` and `on_request`. These three run only after
	--- the player's earlier transactions are decided.
	on_interact: (kind: string, hook: (player: Entity, other: Entity) -> ...boolean?) -> (),
	--- Unless it refuses, the item is spent, and all that the hook does follows only if it was.
	on_use: (item: string, hook: (player: Entity, item: string) -> ...boolean?) -> (),
	on_request: (name: string, request: Request, hook: (player: Entity, fields: any) -> ...boolean?) -> (),
	--- For each player who has a share in the kill, party members near it included.
	on_kill: (monster: string, hook: (player: Entity, monster: string) -> ()) -> (),

	--- A creature's skill has been released, after any cast time.
	on_cast: (skill: string, hook: (me: Entity, aim: Aim) -> ()) -> (),
	--- Returns the damage that a skill is to do, or nil to leave it. With false it is dodged, and
	--- does nothing at all. A text after the number, such as "critical", is shown to clients.
	on_damage: (skill: string, hook: (victim: Entity, blow: Blow) -> ...(number | false | string)?) -> (),
	--- The same for the health that a skill gives, and for the damage of one pulse of a buff.
	on_heal: (skill: string, hook: (patient: Entity, healing: Healing) -> ...number?) -> (),
	on_pulse: (buff: string, hook: (victim: Entity, hit: Hit) -> ...(number | string)?) -> (),
	--- After a skill has hit a foe.
	on_hit: (skill: string, hook: (victim: Entity, hit: Hit) -> ()) -> (),
	--- After a skill or a buff has taken health from a creature of this kind, and left it alive.
	on_hurt: (kind: string, hook: (victim: Entity, hit: Hit) -> ()) -> (),
	on_death: (kind: string, hook: (victim: Entity, killer: Entity?) -> ()) -> (),

	--- As a monster dies. It returns the loot to drop, or nil to leave `loot` as it is.
	on_loot: (monster: string, hook: (me: Entity, loot: { NewItem }, killer: Entity?) -> ...{ NewItem }?) -> (),

	--- When a monster, an NPC or a prop first has a player near.
	on_spawn: (kind: string, hook: (me: Entity) -> ()) -> (),
	--- A monster has got home from a fight, and has recovered.
	on_home: (kind: string, hook: (me: Entity) -> ()) -> (),
	--- Several times a second while it idles or fights. Returning true skips the built-in decision.
	on_think: (kind: string, hook: (me: Entity) -> ...boolean?) -> (),

	on_timer: (name: string, hook: (me: Entity, data: Value) -> ()) -> (),
	--- How a transaction or a swap went. `refusal` is nil if it succeeded.
	on_done: (name: string, hook: (me: Entity, refusal: Reason?, data: Value) -> ()) -> (),
	--- A message from a transaction's `post`, or from `game.signal`.
	on_message: (name: string, hook: (player: Entity, data: Value) -> ()) -> (),

	-- The world's own hooks have no entity.

	--- Runs at each multiple of `seconds` from 1970, plus `offset`, even with nobody online. Its
	--- transactions commit once for each `due` time. It can make up to 64.
	every: (name: string, seconds: number, hook: (due: number) -> (), offset: number?) -> (),
	--- For `tessera call`. It can make one transaction, and returns the call's result. To refuse
	--- the call, it returns false and a text.
	on_operator: (name: string, request: Request, hook: (fields: any) -> ...Value) -> (),

	-- These are called at any time. Each gives nil if the world has no such thing.

	item: (key: string) -> ItemEntry?,
	--- A class, a monster, an NPC or a prop.
	kind: (key: string) -> KindEntry?,
	skill: (key: string) -> SkillEntry?,
	buff: (key: string) -> BuffEntry?,
	stat: (key: string) -> { key: string, name: string, description: string?, data: Value }?,
	faction: (key: string) -> { key: string, name: string, description: string?, data: Value }?,
	--- The `data` of any entry. That of "world" needs no key.
	data: (table: DataTable, key: string?) -> Value,
	--- Sorted.
	keys: (table: DataTable) -> { string },
	--- As the scripts load, gives `tessera check` a warning. `level` is as for `error`.
	warn: (text: string, level: number?) -> (),

	-- These are called in hooks, as is `math.random`.

	--- The cluster's clock, from 1970.
	now: () -> number,
	--- Nil unless it is in view.
	entity: (id: string?) -> Entity?,
	--- A world variable, as last heard of.
	variable: (name: string) -> Value,
	--- Sets a world variable, if it still has the value `from`.
	swap: (name: string, from: Value, to: Value, done: DoneName?, data: Value) -> (),
	--- As an entity's `spawn`, but `at` is needed. It also works in the world's own hooks.
	spawn: (kind: SpawnKey, options: SpawnOptions) -> (),
	--- A transaction of the world's own, which has no bag.
	transact: (transaction: WorldTransaction) -> (),

	--- These reach every player in a channel, on any node: a notice, an event for the clients, or a
	--- call of each player's `on_message` hook. They are not stored, and a crash may lose them.
	tell: (channel: string, text: string) -> (),
	send: (channel: string, event: string, fields: { [string]: Value }?) -> (),
	signal: (channel: string, name: MessageName, data: Value) -> (),

	-- These read the database. A read that is not loaded yet abandons the call, which runs again
	-- once it is. Only the hooks of a player or of the world can read, and no combat hook.

	--- Its value, or nil.
	record: (table: TableName, key: string) -> Value,
	--- Values by key, in one read.
	records: (table: TableName, keys: { string }) -> { [string]: Value },
	page: (table: TableName, query: PageQuery?) -> Page,
	container: (name: string) -> Container?,
	--- Containers by name, in one read.
	containers: (names: { string }) -> { [string]: Container },
	--- By name, in any case. Nil if nobody has that name.
	character: (name: string) -> Character?,
	--- By id, in one read. Those that are deleted are left out.
	characters: (ids: { string }) -> { [string]: Character },

	--- A door of the own entity's space.
	is_door_open: (door: DoorKey) -> boolean,
	set_door: (door: DoorKey, open: boolean) -> (),
}

return (nil :: any) :: Game
