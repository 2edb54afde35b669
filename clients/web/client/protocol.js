// Generated from tessera.client.v1 by tools/generate.js. Do not edit. The .proto files have the comments.

export const ChatChannel = Object.freeze({
  UNSPECIFIED: 0,
  NEAR: 1,
  WHISPER: 2,
  WORLD: 3,
  PARTY: 4,
  NOTICE: 5,
  NAMED: 6,
});

export const PropertyKey = Object.freeze({
  UNSPECIFIED: 0,
  NAME: 1,
  CHARACTER: 2,
  APPEARANCE: 3,
  HEALTH: 4,
  HEALTH_MAX: 5,
  LEVEL: 6,
  STATE: 7,
  TARGET: 8,
  BUFFS: 9,
  COUNT: 10,
  RESERVED_FOR: 11,
  RESERVED_UNTIL_MS: 12,
  PARTY: 13,
  SCRIPTED: 14,
  ATTRIBUTES: 15,
  EQUIPMENT: 16,
  BUFF_STACKS: 17,
  FACTION: 18,
  OWNER: 19,
  OWNER_CHARACTER: 20,
  HIDDEN: 21,
  SEES_HIDDEN: 22,
  MANA: 32,
  MANA_MAX: 33,
  EXPERIENCE: 34,
  ATTACK: 35,
  DEFENCE: 36,
  SPEED: 37,
  COOLDOWNS: 38,
  OWN_SCRIPTED: 39,
  CHANNELS: 40,
  STATS: 41,
  SKILLS: 42,
});

export const CreatureState = Object.freeze({
  UNSPECIFIED: 0,
  IDLE: 1,
  MOVING: 2,
  SKILL: 3,
  DEAD: 4,
});

export const LeaveReason = Object.freeze({
  UNSPECIFIED: 0,
  OUT_OF_RANGE: 1,
  GONE: 2,
});

export const ResultCode = Object.freeze({
  UNSPECIFIED: 0,
  OK: 1,
  CORRECTED: 2,
  OFF_MAP: 3,
  MALFORMED: 4,
  UNKNOWN_COMMAND: 5,
  NOT_IN_WORLD: 6,
  TOO_MANY: 7,
  INTERRUPTED: 8,
  DEAD: 9,
  NOT_DEAD: 10,
  TOO_EARLY: 11,
  OUT_OF_RANGE: 12,
  NO_LINE_OF_SIGHT: 13,
  NOT_ENOUGH_MANA: 14,
  UNKNOWN_SKILL: 15,
  NO_TARGET: 16,
  PROTECTED: 17,
  NOT_OWNED: 18,
  BAD_COUNT: 19,
  INVENTORY_FULL: 20,
  RESERVED: 21,
  NOT_USABLE: 22,
  TOO_LONG: 23,
  REFUSED: 24,
  SCRIPT_FAILED: 25,
  ALREADY_DONE: 26,
  CHANGED: 27,
  PARTY_FULL: 28,
  IN_PARTY: 29,
  NOT_LEADER: 30,
  STORAGE_FULL: 31,
  MUTED: 32,
  BOUND: 33,
  CONTAINER_FULL: 34,
  NOT_EMPTY: 35,
  CLAIMED: 36,
});

export const Movement = Object.freeze({
  UNSPECIFIED: 0,
  FOUR_WAY: 1,
  EIGHT_WAY: 2,
  ANY_ANGLE: 3,
});

export const SkillShape = Object.freeze({
  UNSPECIFIED: 0,
  STRIKE: 1,
  ARROW: 2,
  AREA: 3,
  SELF: 4,
  DASH: 5,
  CONE: 6,
  LINE: 7,
});

export const ArchetypeKind = Object.freeze({
  UNSPECIFIED: 0,
  PLAYER: 1,
  MONSTER: 2,
  PROJECTILE: 3,
  GROUND_ITEM: 4,
  NPC: 5,
  PROP: 6,
});

export const Refusal = Object.freeze({
  UNSPECIFIED: 0,
  OUT_OF_TURN: 1,
  METHOD_NOT_OFFERED: 2,
  BAD_NAME: 3,
  NAME_TAKEN: 4,
  NO_SUCH_CHARACTER: 5,
  NO_SUCH_ASSET: 6,
  BUSY: 7,
  BAD_CREDENTIAL: 8,
  TOO_MANY_ATTEMPTS: 9,
  BAD_PASSWORD: 10,
  NO_SUCH_CLASS: 11,
  BAD_APPEARANCE: 12,
  TOO_MANY_CHARACTERS: 13,
  IN_WORLD: 14,
  SESSION_OVER: 15,
  BANNED: 16,
  MAINTENANCE: 17,
});

export const DisconnectReason = Object.freeze({
  UNSPECIFIED: 0,
  LOGGED_OUT: 1,
  WRONG_VERSION: 2,
  BAD_FRAME: 3,
  SILENT: 4,
  TOO_SLOW: 5,
  REPLACED: 6,
  BANISHED: 7,
  SHUTDOWN: 8,
  KICKED: 9,
  BANNED: 10,
  MAINTENANCE: 11,
  FLOODING: 12,
  TOO_MANY_CONNECTIONS: 13,
  LOG_IN_TIMEOUT: 14,
});

/**
 * @typedef {object} Details
 * @property {string} description
 * @property {Picture} [icon]
 * @property {SpriteSheet} [sprite]
 * @property {string} clientJson
 */

/**
 * @typedef {object} Picture
 * @property {Uint8Array} hash
 * @property {number} fileBytes
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {number} [transparentRgb]
 */

/**
 * @typedef {object} SpriteSheet
 * @property {Picture} [firstFrame]
 * @property {string[]} directions
 * @property {SpriteAnimation[]} animations
 * @property {number} widthCells
 * @property {number} offsetX
 * @property {number} offsetY
 */

/**
 * @typedef {object} SpriteAnimation
 * @property {string} name
 * @property {number[]} rows
 * @property {number[]} columns
 * @property {number} frameMs
 */

/**
 * @typedef {object} AssetFile
 * @property {string} path
 * @property {Uint8Array} hash
 * @property {number} fileBytes
 */

/**
 * @typedef {object} Scenery
 * @property {number} cellWidth
 * @property {number} cellHeight
 * @property {boolean} isometric
 * @property {number} backgroundArgb
 * @property {SceneryTile[]} tiles
 * @property {SceneryLayer[]} layers
 * @property {boolean} drawsUpward
 * @property {boolean} drawsLeftward
 */

/**
 * @typedef {object} SceneryTile
 * @property {SceneryFrame[]} frames
 */

/**
 * @typedef {object} SceneryFrame
 * @property {Picture} [picture]
 * @property {Placement} [placement]
 * @property {number} durationMs
 */

/**
 * @typedef {object} Placement
 * @property {number} a
 * @property {number} b
 * @property {number} c
 * @property {number} d
 * @property {number} x
 * @property {number} y
 */

/**
 * @typedef {object} SceneryLayer
 * @property {boolean} above
 * @property {number} opacity
 * @property {number} tintRgb
 * @property {number} offsetX
 * @property {number} offsetY
 * @property {number[]} runs
 * @property {number[]} objects
 * @property {boolean} repeatsX
 * @property {boolean} repeatsY
 * @property {number} lagX
 * @property {number} lagY
 */

/**
 * @typedef {object} Language
 * @property {string} code
 * @property {string} name
 * @property {Uint8Array} textsHash
 */

/**
 * @typedef {object} Texts
 * @property {EntryText[]} entries
 * @property {Phrase[]} phrases
 */

/**
 * @typedef {object} EntryText
 * @property {string} table
 * @property {string} key
 * @property {string} name
 * @property {string} description
 */

/**
 * @typedef {object} Phrase
 * @property {string} original
 * @property {string} translation
 */

/**
 * @typedef {object} Chat
 * @property {number} channel
 * @property {string} text
 * @property {string} to
 */

/**
 * @typedef {object} ChatLine
 * @property {number} channel
 * @property {string} from
 * @property {string} text
 * @property {bigint} entity
 * @property {string} label
 */

/**
 * @typedef {object} Party
 * @property {bigint} id
 * @property {Companion[]} members
 */

/**
 * @typedef {object} Companion
 * @property {bigint} character
 * @property {string} name
 */

/**
 * @typedef {object} Invite
 * @property {string} name
 */

/**
 * @typedef {object} AnswerInvitation
 * @property {bigint} host
 * @property {boolean} accept
 */

/**
 * @typedef {object} LeaveParty
 * @property {bigint} character
 */

/**
 * @typedef {object} Custom
 * @property {string} name
 * @property {globalThis.Map<string, ScriptValue>} fields
 */

/**
 * @typedef {object} ScriptValue
 * @property {boolean} [flag]
 * @property {number} [number]
 * @property {string} [text]
 * @property {ScriptList} [list]
 * @property {ScriptTable} [table]
 */

/**
 * @typedef {object} ScriptList
 * @property {ScriptValue[]} items
 */

/**
 * @typedef {object} ScriptTable
 * @property {globalThis.Map<string, ScriptValue>} fields
 */

/**
 * @typedef {object} Inventory
 * @property {bigint} version
 * @property {bigint} gold
 * @property {Stack[]} stacks
 * @property {Offer} [offer]
 * @property {Offer[]} offersReceived
 * @property {bigint} lastTradedOffer
 * @property {Party} [party]
 * @property {Companion[]} invitations
 */

/**
 * @typedef {object} Stack
 * @property {bigint} id
 * @property {string} item
 * @property {bigint} count
 * @property {string} worn
 * @property {Attributes} [attributes]
 */

/**
 * @typedef {object} Attributes
 * @property {ScriptValue} [data]
 * @property {globalThis.Map<string, bigint>} bonus
 * @property {boolean} bound
 * @property {bigint} revision
 */

/**
 * @typedef {object} Equipment
 * @property {Stack[]} stacks
 */

/**
 * @typedef {object} Offer
 * @property {bigint} id
 * @property {bigint} from
 * @property {bigint} to
 * @property {string} fromName
 * @property {Stack[]} stacks
 * @property {bigint} gold
 * @property {bigint} accepted
 */

/**
 * @typedef {object} PickUp
 * @property {bigint} entity
 */

/**
 * @typedef {object} Drop
 * @property {bigint} stack
 * @property {bigint} count
 */

/**
 * @typedef {object} UseItem
 * @property {bigint} stack
 */

/**
 * @typedef {object} Equip
 * @property {bigint} stack
 */

/**
 * @typedef {object} Unequip
 * @property {bigint} stack
 */

/**
 * @typedef {object} OfferTrade
 * @property {bigint} partner
 * @property {Portion[]} portions
 * @property {bigint} gold
 */

/**
 * @typedef {object} Portion
 * @property {bigint} stack
 * @property {bigint} count
 */

/**
 * @typedef {object} AcceptTrade
 * @property {bigint} offer
 */

/**
 * @typedef {object} CancelTrade
 * @property {bigint} offer
 */

/**
 * @typedef {object} Position
 * @property {number} x
 * @property {number} y
 * @property {number} z
 */

/**
 * @typedef {object} Motion
 * @property {number} startMs
 * @property {Position} [start]
 * @property {number} speed
 * @property {number[]} legs
 * @property {number} facing
 * @property {number} revision
 * @property {number} jumps
 */

/**
 * @typedef {object} Property
 * @property {number} key
 * @property {bigint} [integer]
 * @property {string} [text]
 * @property {boolean} [flag]
 * @property {number} [number]
 * @property {bigint} [entity]
 * @property {Deadlines} [deadlines]
 * @property {ScriptTable} [table]
 * @property {Attributes} [attributes]
 * @property {Equipment} [equipment]
 */

/**
 * @typedef {object} Deadlines
 * @property {globalThis.Map<string, number>} endsMs
 */

/**
 * @typedef {object} Event
 * @property {bigint} entity
 * @property {Cast} [cast]
 * @property {Hit} [hit]
 * @property {Heal} [heal]
 * @property {Death} [death]
 * @property {LevelUp} [levelUp]
 * @property {Custom} [custom]
 */

/**
 * @typedef {object} Cast
 * @property {string} skill
 * @property {bigint} target
 * @property {Position} [position]
 */

/**
 * @typedef {object} Hit
 * @property {bigint} source
 * @property {string} cause
 * @property {bigint} damage
 * @property {boolean} missed
 * @property {string} label
 */

/**
 * @typedef {object} Heal
 * @property {string} cause
 * @property {bigint} health
 */

/**
 * @typedef {object} Death
 * @property {bigint} killer
 */

/**
 * @typedef {object} LevelUp
 * @property {number} level
 */

/**
 * @typedef {object} Enter
 * @property {bigint} entity
 * @property {string} archetype
 * @property {Motion} [motion]
 * @property {Property[]} properties
 */

/**
 * @typedef {object} Update
 * @property {bigint} entity
 * @property {Motion} [motion]
 * @property {Property[]} properties
 */

/**
 * @typedef {object} Leave
 * @property {bigint} entity
 * @property {number} reason
 */

/**
 * @typedef {object} ViewReset
 * @property {bigint} you
 * @property {string} space
 * @property {bigint} node
 * @property {bigint} edition
 * @property {bigint} instance
 */

/**
 * @typedef {Record<string, never>} ViewComplete
 */

/**
 * @typedef {object} DoorState
 * @property {string} door
 * @property {boolean} open
 */

/**
 * @typedef {object} Command
 * @property {bigint} number
 * @property {MoveTo} [moveTo]
 * @property {Stop} [stop]
 * @property {LogOut} [logOut]
 * @property {Custom} [custom]
 * @property {Walk} [walk]
 * @property {UseSkill} [useSkill]
 * @property {Respawn} [respawn]
 * @property {Chat} [chat]
 * @property {PickUp} [pickUp]
 * @property {Drop} [drop]
 * @property {UseItem} [useItem]
 * @property {Equip} [equip]
 * @property {Unequip} [unequip]
 * @property {bigint} operation
 * @property {OfferTrade} [offerTrade]
 * @property {AcceptTrade} [acceptTrade]
 * @property {CancelTrade} [cancelTrade]
 * @property {UseDoor} [useDoor]
 * @property {Interact} [interact]
 * @property {Invite} [invite]
 * @property {AnswerInvitation} [answerInvitation]
 * @property {LeaveParty} [leaveParty]
 */

/**
 * @typedef {object} MoveTo
 * @property {Position} [destination]
 */

/**
 * @typedef {object} UseDoor
 * @property {string} door
 * @property {boolean} open
 */

/**
 * @typedef {object} Walk
 * @property {number} direction
 */

/**
 * @typedef {object} UseSkill
 * @property {string} skill
 * @property {bigint} [entity]
 * @property {Position} [position]
 */

/**
 * @typedef {Record<string, never>} Respawn
 */

/**
 * @typedef {object} Stop
 * @property {Position} [believed]
 * @property {number} [facing]
 */

/**
 * @typedef {Record<string, never>} LogOut
 */

/**
 * @typedef {object} Interact
 * @property {bigint} entity
 */

/**
 * @typedef {object} CommandResult
 * @property {bigint} number
 * @property {number} code
 * @property {Position} [position]
 */

/**
 * @typedef {object} FetchAsset
 * @property {Uint8Array} hash
 * @property {bigint} offset
 */

/**
 * @typedef {object} AssetChunk
 * @property {Uint8Array} hash
 * @property {bigint} offset
 * @property {bigint} totalBytes
 * @property {Uint8Array} data
 */

/**
 * @typedef {object} ContentChanged
 * @property {Uint8Array} contentHash
 * @property {bigint} edition
 */

/**
 * @typedef {object} Manifest
 * @property {string} world
 * @property {Space[]} spaces
 * @property {Archetype[]} archetypes
 * @property {Skill[]} skills
 * @property {Item[]} items
 * @property {Buff[]} buffs
 * @property {bigint[]} levelExperience
 * @property {number} movement
 * @property {boolean} solidBodies
 * @property {number} inventorySlots
 * @property {number} pickUpRangeCells
 * @property {number} tradeRangeCells
 * @property {number} interactRangeCells
 * @property {number} partySize
 * @property {Stat[]} stats
 * @property {Faction[]} factions
 * @property {Details} [details]
 * @property {OtherEntry[]} others
 * @property {AssetFile[]} files
 * @property {Language[]} languages
 */

/**
 * @typedef {object} OtherEntry
 * @property {string} table
 * @property {string} key
 * @property {string} space
 * @property {Details} [details]
 */

/**
 * @typedef {object} Stat
 * @property {string} key
 * @property {string} name
 * @property {Details} [details]
 */

/**
 * @typedef {object} Faction
 * @property {string} key
 * @property {string} name
 * @property {string[]} hostile
 * @property {string[]} friendly
 * @property {Details} [details]
 */

/**
 * @typedef {object} Skill
 * @property {string} key
 * @property {string} name
 * @property {number} shape
 * @property {number} rangeCells
 * @property {number} radiusCells
 * @property {number} castMs
 * @property {number} cooldownMs
 * @property {number} mana
 * @property {boolean} forFriends
 * @property {number} degrees
 * @property {number} widthCells
 * @property {Details} [details]
 */

/**
 * @typedef {object} Item
 * @property {string} key
 * @property {string} name
 * @property {number} stackMax
 * @property {string} slot
 * @property {Stats} [bonus]
 * @property {number} health
 * @property {number} mana
 * @property {string} buff
 * @property {boolean} usable
 * @property {Details} [details]
 */

/**
 * @typedef {object} Stats
 * @property {number} health
 * @property {number} mana
 * @property {number} attack
 * @property {number} defence
 * @property {number} speed
 * @property {globalThis.Map<string, number>} declared
 */

/**
 * @typedef {object} Buff
 * @property {string} key
 * @property {string} name
 * @property {boolean} harmful
 * @property {string[]} prevents
 * @property {Details} [details]
 */

/**
 * @typedef {object} Space
 * @property {string} key
 * @property {Uint8Array} mapHash
 * @property {number} viewRangeCells
 * @property {boolean} pvp
 * @property {Area[]} safeAreas
 * @property {Portal[]} portals
 * @property {Door[]} doors
 * @property {boolean} instanced
 * @property {Details} [details]
 * @property {Uint8Array} sceneryHash
 * @property {boolean} friendlyFire
 */

/**
 * @typedef {object} Door
 * @property {string} key
 * @property {Area} [area]
 * @property {boolean} open
 * @property {boolean} byHand
 * @property {Area[]} parts
 * @property {Details} [details]
 */

/**
 * @typedef {object} Area
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 */

/**
 * @typedef {object} Portal
 * @property {Area} [area]
 * @property {string} toSpace
 * @property {string} key
 * @property {Details} [details]
 */

/**
 * @typedef {object} Archetype
 * @property {string} key
 * @property {number} kind
 * @property {string} name
 * @property {string[]} skills
 * @property {string} item
 * @property {string} faction
 * @property {Details} [details]
 */

/**
 * @typedef {object} Map
 * @property {number} width
 * @property {number} height
 * @property {Uint8Array} walkable
 * @property {number[]} heightSteps
 * @property {Frame} [frame]
 */

/**
 * @typedef {object} Frame
 * @property {Vector} [origin]
 * @property {Vector} [column]
 * @property {Vector} [row]
 * @property {Vector} [up]
 */

/**
 * @typedef {object} Vector
 * @property {number} x
 * @property {number} y
 * @property {number} z
 */

/**
 * @typedef {object} Hello
 * @property {number} protocolVersion
 */

/**
 * @typedef {object} Welcome
 * @property {number} protocolVersion
 * @property {Uint8Array} contentHash
 * @property {number} timeMs
 * @property {number} tickMs
 * @property {bigint} edition
 */

/**
 * @typedef {object} Ping
 * @property {number} sentMs
 */

/**
 * @typedef {object} Pong
 * @property {number} pingSentMs
 * @property {number} receivedMs
 * @property {number} sentMs
 */

/**
 * @typedef {object} LogIn
 * @property {string} method
 * @property {string} credential
 * @property {string} name
 * @property {boolean} register
 */

/**
 * @typedef {object} Queued
 * @property {number} place
 */

/**
 * @typedef {object} LoggedIn
 * @property {bigint} account
 * @property {Character[]} characters
 */

/**
 * @typedef {object} Character
 * @property {bigint} id
 * @property {string} name
 * @property {string} class
 * @property {string} appearance
 */

/**
 * @typedef {Record<string, never>} ListCharacters
 */

/**
 * @typedef {object} CreateCharacter
 * @property {string} name
 * @property {string} class
 * @property {string} appearance
 */

/**
 * @typedef {object} DeleteCharacter
 * @property {bigint} character
 */

/**
 * @typedef {object} CharacterList
 * @property {Character[]} characters
 * @property {bigint} created
 */

/**
 * @typedef {object} EnterWorld
 * @property {bigint} character
 */

/**
 * @typedef {object} Resume
 * @property {Uint8Array} token
 */

/**
 * @typedef {object} Entered
 * @property {Character} [character]
 * @property {ResumeToken} [resume]
 */

/**
 * @typedef {object} ResumeToken
 * @property {Uint8Array} token
 * @property {number} expiresMs
 */

/**
 * @typedef {object} Refused
 * @property {number} reason
 * @property {string} detail
 */

/**
 * @typedef {object} Disconnect
 * @property {number} reason
 * @property {string} detail
 * @property {boolean} retry
 */

/**
 * @typedef {object} ClientEnvelope
 * @property {Command} [command]
 * @property {Ping} [ping]
 * @property {Pong} [pong]
 * @property {Hello} [hello]
 * @property {LogIn} [logIn]
 * @property {EnterWorld} [enterWorld]
 * @property {FetchAsset} [fetchAsset]
 * @property {Resume} [resume]
 * @property {ListCharacters} [listCharacters]
 * @property {CreateCharacter} [createCharacter]
 * @property {DeleteCharacter} [deleteCharacter]
 */

/**
 * @typedef {object} ServerEnvelope
 * @property {ServerMessage[]} messages
 */

/**
 * @typedef {object} ServerMessage
 * @property {Enter} [enter]
 * @property {Update} [update]
 * @property {Leave} [leave]
 * @property {CommandResult} [result]
 * @property {Ping} [ping]
 * @property {Pong} [pong]
 * @property {Custom} [custom]
 * @property {Event} [event]
 * @property {Inventory} [inventory]
 * @property {ChatLine} [chatLine]
 * @property {ViewReset} [viewReset]
 * @property {ViewComplete} [viewComplete]
 * @property {Welcome} [welcome]
 * @property {Queued} [queued]
 * @property {LoggedIn} [loggedIn]
 * @property {Entered} [entered]
 * @property {Refused} [refused]
 * @property {Disconnect} [disconnect]
 * @property {AssetChunk} [assetChunk]
 * @property {CharacterList} [characterList]
 * @property {ResumeToken} [resumeToken]
 * @property {DoorState} [doorState]
 * @property {ContentChanged} [contentChanged]
 */

/**
 * @typedef {object} Messages
 * @property {Details} Details
 * @property {Picture} Picture
 * @property {SpriteSheet} SpriteSheet
 * @property {SpriteAnimation} SpriteAnimation
 * @property {AssetFile} AssetFile
 * @property {Scenery} Scenery
 * @property {SceneryTile} SceneryTile
 * @property {SceneryFrame} SceneryFrame
 * @property {Placement} Placement
 * @property {SceneryLayer} SceneryLayer
 * @property {Language} Language
 * @property {Texts} Texts
 * @property {EntryText} EntryText
 * @property {Phrase} Phrase
 * @property {Chat} Chat
 * @property {ChatLine} ChatLine
 * @property {Party} Party
 * @property {Companion} Companion
 * @property {Invite} Invite
 * @property {AnswerInvitation} AnswerInvitation
 * @property {LeaveParty} LeaveParty
 * @property {Custom} Custom
 * @property {ScriptValue} ScriptValue
 * @property {ScriptList} ScriptList
 * @property {ScriptTable} ScriptTable
 * @property {Inventory} Inventory
 * @property {Stack} Stack
 * @property {Attributes} Attributes
 * @property {Equipment} Equipment
 * @property {Offer} Offer
 * @property {PickUp} PickUp
 * @property {Drop} Drop
 * @property {UseItem} UseItem
 * @property {Equip} Equip
 * @property {Unequip} Unequip
 * @property {OfferTrade} OfferTrade
 * @property {Portion} Portion
 * @property {AcceptTrade} AcceptTrade
 * @property {CancelTrade} CancelTrade
 * @property {Position} Position
 * @property {Motion} Motion
 * @property {Property} Property
 * @property {Deadlines} Deadlines
 * @property {Event} Event
 * @property {Cast} Cast
 * @property {Hit} Hit
 * @property {Heal} Heal
 * @property {Death} Death
 * @property {LevelUp} LevelUp
 * @property {Enter} Enter
 * @property {Update} Update
 * @property {Leave} Leave
 * @property {ViewReset} ViewReset
 * @property {ViewComplete} ViewComplete
 * @property {DoorState} DoorState
 * @property {Command} Command
 * @property {MoveTo} MoveTo
 * @property {UseDoor} UseDoor
 * @property {Walk} Walk
 * @property {UseSkill} UseSkill
 * @property {Respawn} Respawn
 * @property {Stop} Stop
 * @property {LogOut} LogOut
 * @property {Interact} Interact
 * @property {CommandResult} CommandResult
 * @property {FetchAsset} FetchAsset
 * @property {AssetChunk} AssetChunk
 * @property {ContentChanged} ContentChanged
 * @property {Manifest} Manifest
 * @property {OtherEntry} OtherEntry
 * @property {Stat} Stat
 * @property {Faction} Faction
 * @property {Skill} Skill
 * @property {Item} Item
 * @property {Stats} Stats
 * @property {Buff} Buff
 * @property {Space} Space
 * @property {Door} Door
 * @property {Area} Area
 * @property {Portal} Portal
 * @property {Archetype} Archetype
 * @property {Map} Map
 * @property {Frame} Frame
 * @property {Vector} Vector
 * @property {Hello} Hello
 * @property {Welcome} Welcome
 * @property {Ping} Ping
 * @property {Pong} Pong
 * @property {LogIn} LogIn
 * @property {Queued} Queued
 * @property {LoggedIn} LoggedIn
 * @property {Character} Character
 * @property {ListCharacters} ListCharacters
 * @property {CreateCharacter} CreateCharacter
 * @property {DeleteCharacter} DeleteCharacter
 * @property {CharacterList} CharacterList
 * @property {EnterWorld} EnterWorld
 * @property {Resume} Resume
 * @property {Entered} Entered
 * @property {ResumeToken} ResumeToken
 * @property {Refused} Refused
 * @property {Disconnect} Disconnect
 * @property {ClientEnvelope} ClientEnvelope
 * @property {ServerEnvelope} ServerEnvelope
 * @property {ServerMessage} ServerMessage
 */

/** @type {Record<string, import("./codec.js").Fields>} */
export const SCHEMA = {
  Details: {
    1: ["description", "string", "plain"],
    2: ["icon", "Picture", "optional"],
    3: ["sprite", "SpriteSheet", "optional"],
    4: ["clientJson", "string", "plain"],
  },
  Picture: {
    1: ["hash", "bytes", "plain"],
    2: ["fileBytes", "uint32", "plain"],
    3: ["x", "uint32", "plain"],
    4: ["y", "uint32", "plain"],
    5: ["width", "uint32", "plain"],
    6: ["height", "uint32", "plain"],
    7: ["transparentRgb", "uint32", "optional"],
  },
  SpriteSheet: {
    1: ["firstFrame", "Picture", "optional"],
    2: ["directions", "string", "repeated"],
    3: ["animations", "SpriteAnimation", "repeated"],
    4: ["widthCells", "double", "plain"],
    5: ["offsetX", "sint32", "plain"],
    6: ["offsetY", "sint32", "plain"],
  },
  SpriteAnimation: {
    1: ["name", "string", "plain"],
    2: ["rows", "uint32", "repeated"],
    3: ["columns", "uint32", "repeated"],
    4: ["frameMs", "uint32", "plain"],
  },
  AssetFile: {
    1: ["path", "string", "plain"],
    2: ["hash", "bytes", "plain"],
    3: ["fileBytes", "uint32", "plain"],
  },
  Scenery: {
    1: ["cellWidth", "uint32", "plain"],
    2: ["cellHeight", "uint32", "plain"],
    3: ["isometric", "bool", "plain"],
    4: ["backgroundArgb", "uint32", "plain"],
    5: ["tiles", "SceneryTile", "repeated"],
    6: ["layers", "SceneryLayer", "repeated"],
    7: ["drawsUpward", "bool", "plain"],
    8: ["drawsLeftward", "bool", "plain"],
  },
  SceneryTile: {
    1: ["frames", "SceneryFrame", "repeated"],
  },
  SceneryFrame: {
    1: ["picture", "Picture", "optional"],
    2: ["placement", "Placement", "optional"],
    3: ["durationMs", "uint32", "plain"],
  },
  Placement: {
    1: ["a", "double", "plain"],
    2: ["b", "double", "plain"],
    3: ["c", "double", "plain"],
    4: ["d", "double", "plain"],
    5: ["x", "double", "plain"],
    6: ["y", "double", "plain"],
  },
  SceneryLayer: {
    1: ["above", "bool", "plain"],
    2: ["opacity", "double", "plain"],
    3: ["tintRgb", "uint32", "plain"],
    4: ["offsetX", "double", "plain"],
    5: ["offsetY", "double", "plain"],
    6: ["runs", "sint32", "repeated"],
    7: ["objects", "uint32", "repeated"],
    8: ["repeatsX", "bool", "plain"],
    9: ["repeatsY", "bool", "plain"],
    10: ["lagX", "double", "plain"],
    11: ["lagY", "double", "plain"],
  },
  Language: {
    1: ["code", "string", "plain"],
    2: ["name", "string", "plain"],
    3: ["textsHash", "bytes", "plain"],
  },
  Texts: {
    1: ["entries", "EntryText", "repeated"],
    2: ["phrases", "Phrase", "repeated"],
  },
  EntryText: {
    1: ["table", "string", "plain"],
    2: ["key", "string", "plain"],
    3: ["name", "string", "plain"],
    4: ["description", "string", "plain"],
  },
  Phrase: {
    1: ["original", "string", "plain"],
    2: ["translation", "string", "plain"],
  },
  Chat: {
    1: ["channel", "enum", "plain"],
    2: ["text", "string", "plain"],
    3: ["to", "string", "plain"],
  },
  ChatLine: {
    1: ["channel", "enum", "plain"],
    2: ["from", "string", "plain"],
    3: ["text", "string", "plain"],
    4: ["entity", "uint64", "plain"],
    5: ["label", "string", "plain"],
  },
  Party: {
    1: ["id", "uint64", "plain"],
    2: ["members", "Companion", "repeated"],
  },
  Companion: {
    1: ["character", "uint64", "plain"],
    2: ["name", "string", "plain"],
  },
  Invite: {
    1: ["name", "string", "plain"],
  },
  AnswerInvitation: {
    1: ["host", "uint64", "plain"],
    2: ["accept", "bool", "plain"],
  },
  LeaveParty: {
    1: ["character", "uint64", "plain"],
  },
  Custom: {
    1: ["name", "string", "plain"],
    2: ["fields", "ScriptValue", "map", "string"],
  },
  ScriptValue: {
    1: ["flag", "bool", "optional"],
    2: ["number", "double", "optional"],
    3: ["text", "string", "optional"],
    4: ["list", "ScriptList", "optional"],
    5: ["table", "ScriptTable", "optional"],
  },
  ScriptList: {
    1: ["items", "ScriptValue", "repeated"],
  },
  ScriptTable: {
    1: ["fields", "ScriptValue", "map", "string"],
  },
  Inventory: {
    1: ["version", "uint64", "plain"],
    2: ["gold", "sint64", "plain"],
    3: ["stacks", "Stack", "repeated"],
    4: ["offer", "Offer", "optional"],
    5: ["offersReceived", "Offer", "repeated"],
    6: ["lastTradedOffer", "uint64", "plain"],
    7: ["party", "Party", "optional"],
    8: ["invitations", "Companion", "repeated"],
  },
  Stack: {
    1: ["id", "uint64", "plain"],
    2: ["item", "string", "plain"],
    3: ["count", "sint64", "plain"],
    4: ["worn", "string", "plain"],
    5: ["attributes", "Attributes", "optional"],
  },
  Attributes: {
    1: ["data", "ScriptValue", "optional"],
    2: ["bonus", "sint64", "map", "string"],
    3: ["bound", "bool", "plain"],
    4: ["revision", "uint64", "plain"],
  },
  Equipment: {
    1: ["stacks", "Stack", "repeated"],
  },
  Offer: {
    1: ["id", "uint64", "plain"],
    2: ["from", "uint64", "plain"],
    3: ["to", "uint64", "plain"],
    4: ["fromName", "string", "plain"],
    5: ["stacks", "Stack", "repeated"],
    6: ["gold", "sint64", "plain"],
    7: ["accepted", "uint64", "plain"],
  },
  PickUp: {
    1: ["entity", "uint64", "plain"],
  },
  Drop: {
    1: ["stack", "uint64", "plain"],
    2: ["count", "sint64", "plain"],
  },
  UseItem: {
    1: ["stack", "uint64", "plain"],
  },
  Equip: {
    1: ["stack", "uint64", "plain"],
  },
  Unequip: {
    1: ["stack", "uint64", "plain"],
  },
  OfferTrade: {
    1: ["partner", "uint64", "plain"],
    2: ["portions", "Portion", "repeated"],
    3: ["gold", "sint64", "plain"],
  },
  Portion: {
    1: ["stack", "uint64", "plain"],
    2: ["count", "sint64", "plain"],
  },
  AcceptTrade: {
    1: ["offer", "uint64", "plain"],
  },
  CancelTrade: {
    1: ["offer", "uint64", "plain"],
  },
  Position: {
    1: ["x", "sint32", "plain"],
    2: ["y", "sint32", "plain"],
    3: ["z", "sint32", "plain"],
  },
  Motion: {
    1: ["startMs", "millis", "plain"],
    2: ["start", "Position", "optional"],
    3: ["speed", "uint32", "plain"],
    4: ["legs", "sint32", "repeated"],
    5: ["facing", "uint32", "plain"],
    6: ["revision", "uint32", "plain"],
    7: ["jumps", "uint32", "plain"],
  },
  Property: {
    1: ["key", "uint32", "plain"],
    2: ["integer", "sint64", "optional"],
    3: ["text", "string", "optional"],
    4: ["flag", "bool", "optional"],
    5: ["number", "double", "optional"],
    6: ["entity", "uint64", "optional"],
    7: ["deadlines", "Deadlines", "optional"],
    8: ["table", "ScriptTable", "optional"],
    9: ["attributes", "Attributes", "optional"],
    10: ["equipment", "Equipment", "optional"],
  },
  Deadlines: {
    1: ["endsMs", "millis", "map", "string"],
  },
  Event: {
    1: ["entity", "uint64", "plain"],
    2: ["cast", "Cast", "optional"],
    3: ["hit", "Hit", "optional"],
    4: ["heal", "Heal", "optional"],
    5: ["death", "Death", "optional"],
    6: ["levelUp", "LevelUp", "optional"],
    7: ["custom", "Custom", "optional"],
  },
  Cast: {
    1: ["skill", "string", "plain"],
    2: ["target", "uint64", "plain"],
    3: ["position", "Position", "optional"],
  },
  Hit: {
    1: ["source", "uint64", "plain"],
    2: ["cause", "string", "plain"],
    3: ["damage", "sint64", "plain"],
    4: ["missed", "bool", "plain"],
    5: ["label", "string", "plain"],
  },
  Heal: {
    1: ["cause", "string", "plain"],
    2: ["health", "sint64", "plain"],
  },
  Death: {
    1: ["killer", "uint64", "plain"],
  },
  LevelUp: {
    1: ["level", "uint32", "plain"],
  },
  Enter: {
    1: ["entity", "uint64", "plain"],
    2: ["archetype", "string", "plain"],
    3: ["motion", "Motion", "optional"],
    4: ["properties", "Property", "repeated"],
  },
  Update: {
    1: ["entity", "uint64", "plain"],
    2: ["motion", "Motion", "optional"],
    3: ["properties", "Property", "repeated"],
  },
  Leave: {
    1: ["entity", "uint64", "plain"],
    2: ["reason", "enum", "plain"],
  },
  ViewReset: {
    1: ["you", "uint64", "plain"],
    2: ["space", "string", "plain"],
    3: ["node", "uint64", "plain"],
    4: ["edition", "uint64", "plain"],
    5: ["instance", "uint64", "plain"],
  },
  ViewComplete: {
  },
  DoorState: {
    1: ["door", "string", "plain"],
    2: ["open", "bool", "plain"],
  },
  Command: {
    1: ["number", "uint64", "plain"],
    2: ["moveTo", "MoveTo", "optional"],
    3: ["stop", "Stop", "optional"],
    4: ["logOut", "LogOut", "optional"],
    5: ["custom", "Custom", "optional"],
    6: ["walk", "Walk", "optional"],
    7: ["useSkill", "UseSkill", "optional"],
    8: ["respawn", "Respawn", "optional"],
    9: ["chat", "Chat", "optional"],
    10: ["pickUp", "PickUp", "optional"],
    11: ["drop", "Drop", "optional"],
    12: ["useItem", "UseItem", "optional"],
    13: ["equip", "Equip", "optional"],
    14: ["unequip", "Unequip", "optional"],
    15: ["operation", "fixed64", "plain"],
    16: ["offerTrade", "OfferTrade", "optional"],
    17: ["acceptTrade", "AcceptTrade", "optional"],
    18: ["cancelTrade", "CancelTrade", "optional"],
    19: ["useDoor", "UseDoor", "optional"],
    20: ["interact", "Interact", "optional"],
    21: ["invite", "Invite", "optional"],
    22: ["answerInvitation", "AnswerInvitation", "optional"],
    23: ["leaveParty", "LeaveParty", "optional"],
  },
  MoveTo: {
    1: ["destination", "Position", "optional"],
  },
  UseDoor: {
    1: ["door", "string", "plain"],
    2: ["open", "bool", "plain"],
  },
  Walk: {
    1: ["direction", "uint32", "plain"],
  },
  UseSkill: {
    1: ["skill", "string", "plain"],
    2: ["entity", "uint64", "optional"],
    3: ["position", "Position", "optional"],
  },
  Respawn: {
  },
  Stop: {
    1: ["believed", "Position", "optional"],
    2: ["facing", "uint32", "optional"],
  },
  LogOut: {
  },
  Interact: {
    1: ["entity", "uint64", "plain"],
  },
  CommandResult: {
    1: ["number", "uint64", "plain"],
    2: ["code", "enum", "plain"],
    3: ["position", "Position", "optional"],
  },
  FetchAsset: {
    1: ["hash", "bytes", "plain"],
    2: ["offset", "uint64", "plain"],
  },
  AssetChunk: {
    1: ["hash", "bytes", "plain"],
    2: ["offset", "uint64", "plain"],
    3: ["totalBytes", "uint64", "plain"],
    4: ["data", "bytes", "plain"],
  },
  ContentChanged: {
    1: ["contentHash", "bytes", "plain"],
    2: ["edition", "uint64", "plain"],
  },
  Manifest: {
    1: ["world", "string", "plain"],
    2: ["spaces", "Space", "repeated"],
    3: ["archetypes", "Archetype", "repeated"],
    4: ["skills", "Skill", "repeated"],
    5: ["items", "Item", "repeated"],
    6: ["buffs", "Buff", "repeated"],
    7: ["levelExperience", "uint64", "repeated"],
    8: ["movement", "enum", "plain"],
    9: ["solidBodies", "bool", "plain"],
    10: ["inventorySlots", "uint32", "plain"],
    11: ["pickUpRangeCells", "uint32", "plain"],
    12: ["tradeRangeCells", "uint32", "plain"],
    13: ["interactRangeCells", "uint32", "plain"],
    14: ["partySize", "uint32", "plain"],
    15: ["stats", "Stat", "repeated"],
    16: ["factions", "Faction", "repeated"],
    17: ["details", "Details", "optional"],
    18: ["others", "OtherEntry", "repeated"],
    19: ["files", "AssetFile", "repeated"],
    20: ["languages", "Language", "repeated"],
  },
  OtherEntry: {
    1: ["table", "string", "plain"],
    2: ["key", "string", "plain"],
    3: ["space", "string", "plain"],
    4: ["details", "Details", "optional"],
  },
  Stat: {
    1: ["key", "string", "plain"],
    2: ["name", "string", "plain"],
    3: ["details", "Details", "optional"],
  },
  Faction: {
    1: ["key", "string", "plain"],
    2: ["name", "string", "plain"],
    3: ["hostile", "string", "repeated"],
    4: ["friendly", "string", "repeated"],
    5: ["details", "Details", "optional"],
  },
  Skill: {
    1: ["key", "string", "plain"],
    2: ["name", "string", "plain"],
    3: ["shape", "enum", "plain"],
    4: ["rangeCells", "uint32", "plain"],
    5: ["radiusCells", "uint32", "plain"],
    6: ["castMs", "uint32", "plain"],
    7: ["cooldownMs", "uint32", "plain"],
    8: ["mana", "uint32", "plain"],
    9: ["forFriends", "bool", "plain"],
    10: ["degrees", "uint32", "plain"],
    11: ["widthCells", "uint32", "plain"],
    12: ["details", "Details", "optional"],
  },
  Item: {
    1: ["key", "string", "plain"],
    2: ["name", "string", "plain"],
    3: ["stackMax", "uint32", "plain"],
    4: ["slot", "string", "plain"],
    5: ["bonus", "Stats", "optional"],
    6: ["health", "uint32", "plain"],
    7: ["mana", "uint32", "plain"],
    8: ["buff", "string", "plain"],
    9: ["usable", "bool", "plain"],
    10: ["details", "Details", "optional"],
  },
  Stats: {
    1: ["health", "sint32", "plain"],
    2: ["mana", "sint32", "plain"],
    3: ["attack", "sint32", "plain"],
    4: ["defence", "sint32", "plain"],
    5: ["speed", "sint32", "plain"],
    6: ["declared", "sint32", "map", "string"],
  },
  Buff: {
    1: ["key", "string", "plain"],
    2: ["name", "string", "plain"],
    3: ["harmful", "bool", "plain"],
    4: ["prevents", "string", "repeated"],
    5: ["details", "Details", "optional"],
  },
  Space: {
    1: ["key", "string", "plain"],
    2: ["mapHash", "bytes", "plain"],
    3: ["viewRangeCells", "uint32", "plain"],
    4: ["pvp", "bool", "plain"],
    5: ["safeAreas", "Area", "repeated"],
    6: ["portals", "Portal", "repeated"],
    7: ["doors", "Door", "repeated"],
    8: ["instanced", "bool", "plain"],
    9: ["details", "Details", "optional"],
    10: ["sceneryHash", "bytes", "plain"],
    11: ["friendlyFire", "bool", "plain"],
  },
  Door: {
    1: ["key", "string", "plain"],
    2: ["area", "Area", "optional"],
    3: ["open", "bool", "plain"],
    4: ["byHand", "bool", "plain"],
    5: ["parts", "Area", "repeated"],
    6: ["details", "Details", "optional"],
  },
  Area: {
    1: ["x", "sint32", "plain"],
    2: ["y", "sint32", "plain"],
    3: ["width", "uint32", "plain"],
    4: ["height", "uint32", "plain"],
  },
  Portal: {
    1: ["area", "Area", "optional"],
    2: ["toSpace", "string", "plain"],
    3: ["key", "string", "plain"],
    4: ["details", "Details", "optional"],
  },
  Archetype: {
    1: ["key", "string", "plain"],
    2: ["kind", "enum", "plain"],
    3: ["name", "string", "plain"],
    4: ["skills", "string", "repeated"],
    5: ["item", "string", "plain"],
    6: ["faction", "string", "plain"],
    7: ["details", "Details", "optional"],
  },
  Map: {
    1: ["width", "uint32", "plain"],
    2: ["height", "uint32", "plain"],
    3: ["walkable", "bytes", "plain"],
    4: ["heightSteps", "sint32", "repeated"],
    5: ["frame", "Frame", "optional"],
  },
  Frame: {
    1: ["origin", "Vector", "optional"],
    2: ["column", "Vector", "optional"],
    3: ["row", "Vector", "optional"],
    4: ["up", "Vector", "optional"],
  },
  Vector: {
    1: ["x", "double", "plain"],
    2: ["y", "double", "plain"],
    3: ["z", "double", "plain"],
  },
  Hello: {
    1: ["protocolVersion", "uint32", "plain"],
  },
  Welcome: {
    1: ["protocolVersion", "uint32", "plain"],
    2: ["contentHash", "bytes", "plain"],
    3: ["timeMs", "millis", "plain"],
    4: ["tickMs", "uint32", "plain"],
    5: ["edition", "uint64", "plain"],
  },
  Ping: {
    1: ["sentMs", "millis", "plain"],
  },
  Pong: {
    1: ["pingSentMs", "millis", "plain"],
    2: ["receivedMs", "millis", "plain"],
    3: ["sentMs", "millis", "plain"],
  },
  LogIn: {
    1: ["method", "string", "plain"],
    2: ["credential", "string", "plain"],
    3: ["name", "string", "plain"],
    4: ["register", "bool", "plain"],
  },
  Queued: {
    1: ["place", "uint32", "plain"],
  },
  LoggedIn: {
    1: ["account", "uint64", "plain"],
    2: ["characters", "Character", "repeated"],
  },
  Character: {
    1: ["id", "uint64", "plain"],
    2: ["name", "string", "plain"],
    3: ["class", "string", "plain"],
    4: ["appearance", "string", "plain"],
  },
  ListCharacters: {
  },
  CreateCharacter: {
    1: ["name", "string", "plain"],
    2: ["class", "string", "plain"],
    3: ["appearance", "string", "plain"],
  },
  DeleteCharacter: {
    1: ["character", "uint64", "plain"],
  },
  CharacterList: {
    1: ["characters", "Character", "repeated"],
    2: ["created", "uint64", "plain"],
  },
  EnterWorld: {
    1: ["character", "uint64", "plain"],
  },
  Resume: {
    1: ["token", "bytes", "plain"],
  },
  Entered: {
    1: ["character", "Character", "optional"],
    2: ["resume", "ResumeToken", "optional"],
  },
  ResumeToken: {
    1: ["token", "bytes", "plain"],
    2: ["expiresMs", "millis", "plain"],
  },
  Refused: {
    1: ["reason", "enum", "plain"],
    2: ["detail", "string", "plain"],
  },
  Disconnect: {
    1: ["reason", "enum", "plain"],
    2: ["detail", "string", "plain"],
    3: ["retry", "bool", "plain"],
  },
  ClientEnvelope: {
    1: ["command", "Command", "optional"],
    2: ["ping", "Ping", "optional"],
    3: ["pong", "Pong", "optional"],
    4: ["hello", "Hello", "optional"],
    5: ["logIn", "LogIn", "optional"],
    6: ["enterWorld", "EnterWorld", "optional"],
    7: ["fetchAsset", "FetchAsset", "optional"],
    8: ["resume", "Resume", "optional"],
    9: ["listCharacters", "ListCharacters", "optional"],
    10: ["createCharacter", "CreateCharacter", "optional"],
    11: ["deleteCharacter", "DeleteCharacter", "optional"],
  },
  ServerEnvelope: {
    1: ["messages", "ServerMessage", "repeated"],
  },
  ServerMessage: {
    1: ["enter", "Enter", "optional"],
    2: ["update", "Update", "optional"],
    3: ["leave", "Leave", "optional"],
    4: ["result", "CommandResult", "optional"],
    5: ["ping", "Ping", "optional"],
    6: ["pong", "Pong", "optional"],
    7: ["custom", "Custom", "optional"],
    8: ["event", "Event", "optional"],
    9: ["inventory", "Inventory", "optional"],
    10: ["chatLine", "ChatLine", "optional"],
    16: ["viewReset", "ViewReset", "optional"],
    17: ["viewComplete", "ViewComplete", "optional"],
    18: ["welcome", "Welcome", "optional"],
    19: ["queued", "Queued", "optional"],
    20: ["loggedIn", "LoggedIn", "optional"],
    21: ["entered", "Entered", "optional"],
    22: ["refused", "Refused", "optional"],
    23: ["disconnect", "Disconnect", "optional"],
    24: ["assetChunk", "AssetChunk", "optional"],
    25: ["characterList", "CharacterList", "optional"],
    26: ["resumeToken", "ResumeToken", "optional"],
    27: ["doorState", "DoorState", "optional"],
    28: ["contentChanged", "ContentChanged", "optional"],
  },
};
