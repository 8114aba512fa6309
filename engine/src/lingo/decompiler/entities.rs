//! The properties that bytecode names by two numbers: a group, and a place in it from 1.

use super::stack::Stack;
use super::{Read, Reading};
use crate::lingo::Name;
use crate::lingo::ast::{Chunk, ChunkKind, Expr};
use crate::movie::Version;

const CHUNKS: [ChunkKind; 4] = [
    ChunkKind::Char,
    ChunkKind::Word,
    ChunkKind::Item,
    ChunkKind::Line,
];

/// These count from 0.
const SCRIPTS_AND_DATES: &str = "floatPrecision,mouseDownScript,mouseUpScript,keyDownScript,keyUpScript,\
    timeoutScript,short time,abbr time,long time,short date,abbr date,long date";
const MENU: &str = "name,number of menuItems";
const MENU_ITEM: &str = "name,checkMark,enabled,script";
const SPRITE: &str = "type,backColor,bottom,castNum,constraint,cursor,foreColor,height,immediate,ink,left,\
    lineSize,locH,locV,movieRate,movieTime,pattern,puppet,right,startTime,stopTime,stretch,top,trails,\
    visible,volume,width,blend,scriptNum,moveableSprite,editableText,scoreColor,loc,rect,memberNum,\
    castLibNum,member,scriptInstanceList,currentTime,mostRecentCuePoint,tweened,name";
const SYSTEM: &str = "beepOn,buttonStyle,centerStage,checkBoxAccess,checkBoxType,colorDepth,colorQD,exitLock,\
    fixStageSize,fullColorPermit,imageDirect,doubleClick,key,lastClick,lastEvent,keyCode,lastKey,lastRoll,\
    timeoutLapsed,multiSound,pauseState,quickTimePresent,selEnd,selStart,soundEnabled,soundLevel,stageColor,,\
    switchColorDepth,timeoutKeyDown,timeoutLength,timeoutMouse,timeoutPlay,timer,preLoadRAM,\
    videoForWindowsPresent,netPresent,safePlayer,soundKeepDevice,soundMixMedia";
const COUNTS: &str =
    "perFrameHook,number of castMembers,number of menus,number of castLibs,number of xtras";
const MEMBER: &str = "name,text,textStyle,textFont,textHeight,textAlign,textSize,picture,hilite,number,size,\
    loop,duration,controller,directToStage,sound,foreColor,backColor,type";

impl Reading<'_> {
    /// Takes what the property belongs to from the stack.
    pub(super) fn numbered(&self, group: usize, id: usize, stack: &mut Stack) -> Read<Expr> {
        let unknown = || format!("property {id} of group {group} is unknown");
        let name = |table: &str, first: usize| {
            let name = table
                .split(',')
                .nth(id.wrapping_sub(first))
                .filter(|it| !it.is_empty());
            name.map(Name::new).ok_or_else(unknown)
        };
        let chunk = |first: usize| {
            CHUNKS
                .get(id.wrapping_sub(first))
                .copied()
                .ok_or_else(unknown)
        };
        let of = |table, owner: &str, values| {
            Ok(Expr::Of(
                name(table, 1)?,
                Box::new(Expr::Call(Name::new(owner), values)),
            ))
        };
        match group {
            0 if id >= 12 => Ok(Expr::Chunk(Box::new(Chunk {
                kind: chunk(12)?,
                first: None,
                last: None,
                of: stack.value()?,
            }))),
            0 => name(SCRIPTS_AND_DATES, 0).map(Expr::The),
            1 => Ok(Expr::ChunkCount(chunk(1)?, stack.boxed()?)),
            2 => of(MENU, "menu", vec![stack.value()?]),
            3 => {
                let menu = stack.value()?;
                of(MENU_ITEM, "menuItem", vec![stack.value()?, menu])
            }
            4 => of("volume", "sound", vec![stack.value()?]),
            6 => of(SPRITE, "sprite", vec![stack.value()?]),
            7 => name(SYSTEM, 1).map(Expr::The),
            8 if id == 2
                && self.code.version > Version::D4
                && let Some(library) = stack.optional()? =>
            {
                of(COUNTS, "castLib", vec![library])
            }
            8 => name(COUNTS, 1).map(Expr::The),
            9..=21 => {
                let word = if self.code.version == Version::D4 {
                    "cast"
                } else {
                    "member"
                };
                let whole = match group {
                    11 | 12 => self.field(stack)?,
                    _ => Expr::Call(Name::new(word), self.member(stack)?),
                };
                let owner = if matches!(group, 10 | 12 | 21) {
                    stack.chunks(whole)?
                } else {
                    whole
                };
                Ok(Expr::Of(name(MEMBER, 1)?, Box::new(owner)))
            }
            _ => Err(unknown()),
        }
    }
}
